package io.gpuspan.agent.options;

import io.gpuspan.hooks.FlightOptions;
import io.gpuspan.model.Layer;
import io.gpuspan.model.ProcessId;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads values as people type them. Each method refuses with an IllegalArgumentException. */
final class Values {
  private Values() {}

  static String text(String text) {
    require(!text.isEmpty());
    return text;
  }

  /** A key with no value switches its option on. */
  static boolean flag(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "", "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw new IllegalArgumentException();
    };
  }

  static boolean isOff(String text) {
    return List.of("off", "false", "no", "0").contains(text.toLowerCase(Locale.ROOT));
  }

  /** Takes a switch for what it is, rather than for the name of a file. */
  static @Nullable String recorder(String text) {
    if (List.of("on", "true", "yes", "1").contains(text.toLowerCase(Locale.ROOT))) {
      return FlightOptions.PRIVATE_FILE;
    }
    return isOff(text) ? null : path(text).toAbsolutePath().toString();
  }

  static String url(String text) {
    URI uri = URI.create(text);
    String scheme = String.valueOf(uri.getScheme()).toLowerCase(Locale.ROOT);
    require((scheme.equals("http") || scheme.equals("https")) && uri.getRawAuthority() != null);
    return scheme + text.substring(scheme.length());
  }

  static Path path(String text) {
    // No shell expands a tilde in the middle of the flag.
    String path =
        text.startsWith("~/") ? System.getProperty("user.home") + text.substring(1) : text;
    if (path.contains("%p")) {
      path = path.replace("%p", Long.toString(ProcessId.get()));
    }
    return Path.of(text(path));
  }

  static Duration duration(String text) {
    long unit =
        switch (unit(text)) {
          case "ns" -> 1;
          case "us", "µs", "μs" -> 1_000;
          case "ms" -> 1_000_000;
          case "s", "sec" -> 1_000_000_000;
          case "m", "min" -> 60_000_000_000L;
          default -> throw new IllegalArgumentException();
        };
    return Duration.ofNanos(scaled(text, unit, 1, Duration.ofDays(1).toNanos()));
  }

  static long size(String text, long least, long most) {
    long unit =
        switch (unit(text)) {
          case "", "b" -> 1;
          case "k", "kb", "kib" -> 1 << 10;
          case "m", "mb", "mib" -> 1 << 20;
          case "g", "gb", "gib" -> 1 << 30;
          default -> throw new IllegalArgumentException();
        };
    return scaled(text, unit, least, most);
  }

  static int count(String text, int most) {
    int count = Integer.parseInt(text);
    require(count >= 1 && count <= most);
    return count;
  }

  static List<String> list(String text) {
    List<String> items = new ArrayList<>();
    for (String item : text.split("\\+", -1)) {
      if (!item.isBlank()) {
        items.add(item.strip());
      }
    }
    require(!items.isEmpty());
    return List.copyOf(items);
  }

  /** In a report, {@code request} stands for the request's name. */
  static List<String> keys(String text) {
    List<String> keys = List.copyOf(new LinkedHashSet<>(list(text)));
    require(keys.size() <= 8 && !keys.contains("request"));
    return keys;
  }

  static Set<Layer> layers(String text) {
    Set<Layer> layers = EnumSet.of(Layer.BATCH);
    for (String name : list(text.toUpperCase(Locale.ROOT))) {
      require(!name.equals("BATCH"));
      layers.addAll(name.equals("ALL") ? EnumSet.allOf(Layer.class) : Set.of(Layer.valueOf(name)));
    }
    return layers;
  }

  private static long scaled(String text, long unit, long least, long most) {
    long value = Math.round(Double.parseDouble(text.substring(0, numberLength(text))) * unit);
    require(value >= least && value <= most);
    return value;
  }

  private static String unit(String text) {
    return text.substring(numberLength(text)).strip().toLowerCase(Locale.ROOT);
  }

  private static int numberLength(String text) {
    int length = 0;
    while (length < text.length() && "0123456789.".indexOf(text.charAt(length)) >= 0) {
      length++;
    }
    return length;
  }

  static void require(boolean condition) {
    if (!condition) {
      throw new IllegalArgumentException();
    }
  }
}
