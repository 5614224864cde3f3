package io.gpuspan.tools.report.figures;

import static java.util.stream.Collectors.joining;

import java.util.Locale;
import java.util.Map;

/** Writes figures for people: three digits and a unit, in ASCII so that any locale shows them. */
public final class Figures {
  private Figures() {}

  public static String cell(Column column, Object value) {
    return switch (column.unit) {
      case TEXT -> (String) value;
      case SITE -> ((SourceLine) value).location();
      case COUNT -> count((Long) value);
      case NANOSECONDS -> time((Long) value);
      case BYTES -> bytes((Long) value);
      case BYTES_PER_SECOND -> scaled((Long) value, 1000, "B/s", "kB/s", "MB/s", "GB/s", "TB/s");
      case SHARE -> share((Double) value);
      case COUNTERS ->
          ((Map<?, ?>) value)
              .entrySet().stream()
                  .map(counter -> counter.getKey() + "=" + number((Number) counter.getValue()))
                  .collect(joining("  "));
    };
  }

  public static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  /** Returns, say, "1 launch" or "1,200 launches". */
  public static String count(long count, String one, String many) {
    return count(count) + " " + (count == 1 ? one : many);
  }

  public static String time(long ns) {
    return scaled(ns, 1000, "ns", "us", "ms", "s");
  }

  public static String bytes(long bytes) {
    return scaled(bytes, 1024, "B", "KiB", "MiB", "GiB", "TiB");
  }

  public static String share(double share) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }

  private static String number(Number value) {
    return value instanceof Long whole
        ? count(whole)
        : String.format(Locale.ROOT, "%,.6g", value.doubleValue());
  }

  private static String scaled(long amount, int step, String... units) {
    double value = (double) amount;
    int unit = 0;
    for (; value >= 999.5 && unit < units.length - 1; unit++) {
      value /= step;
    }
    String format =
        unit == 0 || value >= 99.95 ? "%,.0f %s" : value >= 9.995 ? "%.1f %s" : "%.2f %s";
    return String.format(Locale.ROOT, format, value, units[unit]);
  }
}
