package io.gpuspan.tools.read.rocprof;

import static java.util.stream.Collectors.joining;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import io.gpuspan.tools.read.input.Format;
import io.gpuspan.tools.read.input.LogFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The kernel, API, copy and counter tables of rocprof v1, v2 and v3. Columns are found by name. */
public final class RocprofCsv implements Format {
  private static final char[] SEPARATORS = {',', ';', '\t', '|'};
  private static final Pattern HEADING =
      Pattern.compile("(?i)kernel.?name|time.?stamp|(begin|duration).?ns|(node|queue).?id");
  private static final Pattern NUMBER = Pattern.compile("[0-9][-+0-9.,Ee' \u00a0\u202f]*");

  /** A cell that holds one, whatever separates the cells. */
  private static final Pattern TIMESTAMP =
      Pattern.compile("(?<=^|[,;\t|])\"?\\d{10,19}(\\.\\d+)?\"?(?=$|[,;\t|])");

  private record Table(char separator, List<String> names, List<@Nullable Column> columns) {}

  private final LogFile file;
  private final RocprofRows rows;
  private @Nullable Table table;

  public RocprofCsv(LogFile file) {
    this.file = file;
    this.rows = new RocprofRows(file);
  }

  @Override
  public boolean read(String line) throws IOException {
    if (table != null) {
      List<String> cells = cells(file.untrimmed(), table.separator());
      if (hasNumber(cells) && row(table, cells, file.untrimmed())) {
        return true;
      }
    }
    return HEADING.matcher(line).find() && (header(file.untrimmed()) || pasted(line));
  }

  @Override
  public int recordsMissedIn(String line) {
    return table != null && TIMESTAMP.matcher(line).results().limit(2).count() == 2 ? 1 : 0;
  }

  private boolean header(String line) throws IOException {
    for (char separator : SEPARATORS) {
      List<String> names = cells(line, separator);
      while (!names.isEmpty() && names.get(names.size() - 1).isEmpty()) {
        names.remove(names.size() - 1);
      }
      if (names.size() < 3 || hasNumber(names)) {
        continue;
      }
      List<@Nullable Column> columns = new ArrayList<>();
      Set<Column> known = EnumSet.noneOf(Column.class);
      for (String name : names) {
        Column column = Column.named(name);
        columns.add(column);
        known.add(column == null ? Column.UNUSED : column);
      }
      if (isRocprofs(known)) {
        table = new Table(separator, names, columns);
        return true;
      }
      if (known.contains(Column.QUEUE) && known.contains(Column.DEVICE)) {
        throw file.refusal("this rocprof table has no column of kernel names");
      }
    }
    return false;
  }

  private static boolean isRocprofs(Set<Column> columns) {
    boolean timed = columns.contains(Column.BEGIN) && columns.contains(Column.END);
    if (columns.contains(Column.KERNEL)) {
      return timed || columns.contains(Column.DEVICE) || columns.contains(Column.DISPATCH);
    }
    boolean named =
        columns.contains(Column.FUNCTION)
            || columns.contains(Column.OPERATION)
            || columns.contains(Column.DIRECTION);
    return (timed && named) || columns.contains(Column.RANGE) || columns.contains(Column.SUMMARY);
  }

  private boolean row(Table table, List<String> cells, String line) throws IOException {
    int width = table.names().size();
    while (cells.size() > width && cells.get(cells.size() - 1).isEmpty()) {
      cells.remove(cells.size() - 1);
    }
    int kernel = table.columns().indexOf(Column.KERNEL);
    if (cells.size() > width && kernel >= 0) {
      rejoinName(cells, kernel, width, line);
    }
    if (cells.size() != width) {
      return (cells.size() > width / 2 || file.mayBeCutOff())
          && cells.size() < width
          && file.damaged();
    }
    if (table.columns().contains(Column.SUMMARY)) {
      file.passedOver();
      file.count("rows of totals or device properties skipped");
      return true;
    }
    Row row = new Row(table.separator() != ',');
    for (int i = 0; i < width; i++) {
      row.put(table.columns().get(i), table.names().get(i), cells.get(i));
    }
    file.recordReads(
        () ->
            IntStream.range(0, width)
                .mapToObj(i -> table.names().get(i) + "=" + cells.get(i))
                .collect(joining(", ")));
    rows.add(row);
    return true;
  }

  /** Some releases leave a kernel's name unquoted, so that its commas make surplus cells. */
  private static void rejoinName(List<String> cells, int kernel, int width, String line) {
    List<String> parts = cells.subList(kernel, kernel + cells.size() - width + 1);
    String spaced = String.join(", ", parts);
    String name = line.contains(spaced) ? spaced : String.join(",", parts);
    if (name.contains("(") || name.contains("<")) {
      parts.clear();
      cells.add(kernel, name);
    }
  }

  /** Reads a table whose line breaks became spaces: a row ends at the space in its last cell. */
  private boolean pasted(String text) throws IOException {
    int start = endOfRow(text, 0, 0) + 1;
    if (start > text.length() || !header(text.substring(0, start - 1)) || table == null) {
      return false;
    }
    while (start < text.length()) {
      int end = endOfRow(text, start, table.names().size() - 1);
      String line = text.substring(start, end);
      file.morePartsFollow(end < text.length());
      if (!row(table, cells(line, table.separator()), line)) {
        file.damaged();
      }
      start = end + 1;
    }
    return true;
  }

  private static int endOfRow(String text, int start, int commas) {
    boolean quoted = false;
    int seen = 0;
    for (int i = start; i < text.length(); i++) {
      char c = text.charAt(i);
      quoted ^= c == '"';
      seen += c == ',' && !quoted ? 1 : 0;
      if (c == ' ' && !quoted && seen >= commas) {
        return i;
      }
    }
    return text.length();
  }

  private static boolean hasNumber(List<String> cells) {
    return cells.stream().anyMatch(cell -> NUMBER.matcher(cell).matches());
  }

  /** Parses each line by itself, so that a stray quote in program output harms no other line. */
  private static List<String> cells(String line, char separator) throws IOException {
    List<String> cells = new ArrayList<>();
    try (var csv = CsvReader.builder().fieldSeparator(separator).ofCsvRecord(line)) {
      csv.forEach(row -> row.getFields().forEach(cell -> cells.add(cell.strip())));
      return cells;
    } catch (CsvParseException e) {
      return cells; // Too few for a row.
    }
  }

  @Override
  public void end() throws IOException {
    rows.end();
  }
}
