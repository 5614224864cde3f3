package io.gpuspan.tools.read.rocprof;

import io.gpuspan.tools.read.input.Format;
import io.gpuspan.tools.read.input.LogFile;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Records of the form {@code Name(value), Name(value)}: rocprofv2's text, in which a call's Begin
 * and End may be on separate lines, and rocprof v1's, in which counters follow their dispatch.
 */
public final class RocprofText implements Format {
  private static final int MAX_OPEN_CALLS = 50_000;
  private static final Pattern START =
      Pattern.compile("(Record ?[(\\[]\\d+[)\\]],\\s*)?Domain\\(|Dispatch_ID\\(|dispatch\\[");
  private static final Pattern NAME =
      Pattern.compile("[,\\s]*(\\w[\\w -]*(\\[\\d+] ?(?=\\())?)[(\\[]");
  private static final Pattern COUNTER = Pattern.compile(",? ?[A-Za-z][\\w\\[\\]]* \\([\\d.]+\\)");
  private static final List<Column> FOUR_TIMES =
      List.of(Column.DISPATCHED, Column.BEGIN, Column.END, Column.COMPLETED);

  private final LogFile file;
  private final RocprofRows rows;
  private final Column.Cache columns = new Column.Cache();
  private final Map<String, Row> begun = new LinkedHashMap<>();
  private @Nullable Row dispatch;

  public RocprofText(LogFile file) {
    this.file = file;
    this.rows = new RocprofRows(file);
  }

  @Override
  public boolean read(String line) throws IOException {
    if (dispatch != null && COUNTER.matcher(line).lookingAt()) {
      return parse(line, 0, dispatch) || file.damaged();
    }
    Matcher start = START.matcher(line);
    if (!start.find()) {
      return false;
    }
    int offset = start.start();
    if (file.mayBeCutOff() && start.find()) {
      throw file.refusal("several rocprof records share a line; the line breaks were lost");
    }
    finishDispatch();
    Row row = new Row(false);
    row.origin = file.origin();
    boolean whole = parse(line, offset, row);
    boolean timed = row.has(Column.BEGIN) || row.has(Column.END) || row.has(Column.TIME);
    if (!(row.has(Column.DOMAIN) ? timed : row.has(Column.KERNEL))) {
      return offset == 0 && file.damaged();
    }
    boolean complete =
        row.has(Column.END) && (row.has(Column.CORRELATION) || !row.has(Column.DOMAIN));
    if (!whole
        || (file.mayBeCutOff() && !complete && (row.has(Column.BEGIN) || row.has(Column.END)))) {
      return file.damaged();
    }
    if (!row.has(Column.DOMAIN)) {
      dispatch = row;
    } else if (row.has(Column.BEGIN) == row.has(Column.END)) {
      rows.add(row);
    } else {
      pair(row);
    }
    return true;
  }

  @Override
  public int recordsMissedIn(String line) {
    return line.contains("Domain(") && line.contains("Function(") ? 1 : 0;
  }

  private void pair(Row half) throws IOException {
    String call = half.text(Column.FUNCTION) + " " + half.text(Column.CORRELATION);
    Row earlier = begun.remove(call);
    if (half.has(Column.END)) {
      if (earlier != null) {
        half.putAll(earlier);
      }
      rows.add(half);
      return;
    }
    if (earlier == null && begun.size() >= MAX_OPEN_CALLS) {
      earlier = begun.remove(begun.keySet().iterator().next());
    }
    if (earlier != null) {
      rows.add(earlier);
    }
    begun.put(call, half);
  }

  /** Returns whether the fields reach to the end of the line. */
  private boolean parse(String line, int offset, Row row) {
    Matcher field = NAME.matcher(line);
    int at = offset;
    while (field.region(at, line.length()).lookingAt()) {
      String name = field.group(1).strip();
      Column column = columns.named(name);
      // A message is free text, and the last field.
      int close = column == Column.MESSAGE ? line.lastIndexOf(')') : closing(line, field.end());
      if (close < field.end()) {
        return false;
      }
      String value = line.substring(field.end(), close);
      if (name.equals("time")) {
        String[] times = value.split(",", -1);
        for (int i = 0; i < Math.min(times.length, FOUR_TIMES.size()); i++) {
          row.put(FOUR_TIMES.get(i), name, times[i]);
        }
      } else {
        row.put(column, name, value);
      }
      at = close + 1;
    }
    return line.substring(at).replace(',', ' ').isBlank();
  }

  /** Finds the bracket that closes a value. Kernel names have brackets and commas of their own. */
  static int closing(String line, int start) {
    if (line.startsWith("\"", start)) {
      int quote = line.indexOf("\")", start + 1);
      return quote < 0 ? -1 : quote + 1;
    }
    int depth = 1;
    for (int i = start; i < line.length(); i++) {
      char c = line.charAt(i);
      depth += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
      if (depth == 0) {
        return i;
      }
    }
    return -1;
  }

  private void finishDispatch() throws IOException {
    if (dispatch != null) {
      rows.add(dispatch);
      dispatch = null;
    }
  }

  @Override
  public void end() throws IOException {
    finishDispatch();
    for (Row unfinished : begun.values()) {
      rows.add(unfinished);
    }
    rows.end();
  }
}
