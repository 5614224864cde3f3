package io.gpuspan.tools.read.rocprof;

import io.gpuspan.tools.read.run.Origin;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One record of rocprof, from a table or from text, with numbers as spreadsheets may save them. */
final class Row {
  /** A cell that must hold a whole number does not. */
  static final class BadNumber extends Exception {
    private static final long serialVersionUID = 1L;

    BadNumber(String text) {
      super(text, null, false, false);
    }
  }

  private static final Pattern GROUPED =
      Pattern.compile("[1-9]\\d{0,2}([,.' \u00a0\u202f])\\d{3}(\\1\\d{3})*(?!\\1)([.,]\\d+)?");
  private static final Pattern ONE_MARK = Pattern.compile("[1-9]\\d{0,2}[.,]\\d{3}");
  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?\\d{1,30}([.,]\\d{0,30})?([eE][+-]?\\d{1,2})?");

  /** rocprof-compute averages these over its passes, so that they have fractions. */
  private static final Set<Column> TIMES =
      EnumSet.of(Column.DISPATCHED, Column.BEGIN, Column.END, Column.COMPLETED);

  /** A smaller time with a fraction would be in seconds. */
  private static final BigDecimal LEAST_MEAN_NS = BigDecimal.TEN.pow(10);

  private final Map<Column, String> cells = new EnumMap<>(Column.class);
  private final Map<String, String> others = new LinkedHashMap<>();
  private final boolean decimalComma;

  /** Set for a row that is handed on later than it is read. */
  @Nullable Origin origin;

  /** A table whose cells are not separated by commas may have commas as decimal marks. */
  Row(boolean decimalComma) {
    this.decimalComma = decimalComma;
  }

  void put(@Nullable Column column, String name, String value) {
    String text = value.strip();
    if (text.length() > 1 && text.startsWith("\"") && text.endsWith("\"")) {
      text = text.substring(1, text.length() - 1);
    }
    if (text.isEmpty()) {
      return;
    }
    if (column == null) {
      others.put(name, text);
    } else {
      cells.put(column, text);
    }
  }

  /** Sets a cell from a document's field, unless that is absent or empty. */
  Row with(Column column, @Nullable Object value) {
    String text = value == null ? "" : value.toString();
    if (!text.isEmpty()) {
      cells.put(column, text);
    }
    return this;
  }

  /** Adds the row with which this one's call began. */
  void putAll(Row row) {
    cells.putAll(row.cells);
    origin = row.origin == null ? null : row.origin.followedBy(origin);
  }

  /** Estimates the bytes that it holds. */
  long roughSize() {
    long size = 500 + 100L * others.size() + (origin == null ? 0 : origin.text().length());
    for (String cell : cells.values()) {
      size += 50 + cell.length();
    }
    return size;
  }

  boolean has(Column column) {
    return cells.containsKey(column);
  }

  /** Returns the cell, or the empty string. */
  String text(Column column) {
    return cells.getOrDefault(column, "");
  }

  /** Returns the cells of unknown columns, which in a kernel's record are counters. */
  Map<String, String> others() {
    return others;
  }

  @Nullable Long integer(Column column) throws BadNumber {
    BigDecimal number = exact(column);
    return number == null ? null : number.longValue();
  }

  long integerOrZero(Column column) throws BadNumber {
    BigDecimal number = exact(column);
    return number == null ? 0 : number.longValue();
  }

  /** Returns the value of a number's last digit: 1, unless a spreadsheet rounded it. */
  long resolution(Column column) throws BadNumber {
    BigDecimal number = exact(column);
    return number == null ? 1 : Math.max(number.ulp().longValue(), 1);
  }

  private @Nullable BigDecimal exact(Column column) throws BadNumber {
    String text = cells.get(column);
    if (text == null) {
      return null;
    }
    BigDecimal number = parse(text, true);
    if (number != null && TIMES.contains(column) && number.compareTo(LEAST_MEAN_NS) >= 0) {
      number = number.scale() > 0 ? number.setScale(0, RoundingMode.HALF_UP) : number;
    }
    if (number == null || number.signum() < 0 || !isLong(number)) {
      throw new BadNumber(text);
    }
    return number;
  }

  /** Returns a Long or a Double, or null if the text is no number. */
  @Nullable Number measurement(String text) {
    BigDecimal number = parse(text, false);
    if (number == null) {
      return null;
    }
    return isLong(number) ? (Number) number.longValue() : (Number) number.doubleValue();
  }

  private static boolean isLong(BigDecimal number) {
    return number.compareTo(BigDecimal.valueOf(number.longValue())) == 0;
  }

  /** Reads the usual cell, of digits alone. Returns a negative number for any other. */
  private static long digits(String text) {
    long value = text.isEmpty() || text.length() > 19 ? -1 : 0;
    for (int i = 0; i < text.length() && value >= 0; i++) {
      char c = text.charAt(i);
      value = c >= '0' && c <= '9' ? 10 * value + c - '0' : -1;
    }
    return value;
  }

  private @Nullable BigDecimal parse(String text, boolean whole) {
    long digits = digits(text);
    if (digits >= 0) {
      return BigDecimal.valueOf(digits);
    }
    String plain = text;
    var grouped = GROUPED.matcher(text);
    if (text.length() <= 60 && grouped.matches()) {
      String mark = grouped.group(1);
      boolean fraction = !whole && (decimalComma || mark.equals(".")) && mayBeFraction(text);
      plain = fraction ? text : text.replace(mark, "");
    }
    return DECIMAL.matcher(plain).matches() ? new BigDecimal(plain.replace(',', '.')) : null;
  }

  /** Says whether {@link #measurement} must guess. In rocprof's own files a point is decimal. */
  boolean isAmbiguous(String text) {
    return (decimalComma || text.contains(",")) && mayBeFraction(text);
  }

  /** 1.234 and 1,234 may be, unless another cell, such as 1.234.567, groups with that mark. */
  private boolean mayBeFraction(String text) {
    if (!ONE_MARK.matcher(text).matches()) {
      return false;
    }
    char mark = text.charAt(text.length() - 4);
    return Stream.concat(cells.values().stream(), others.values().stream())
        .filter(cell -> cell.length() <= 60 && !ONE_MARK.matcher(cell).matches())
        .map(GROUPED::matcher)
        .noneMatch(cell -> cell.matches() && cell.group(1).charAt(0) == mark);
  }
}
