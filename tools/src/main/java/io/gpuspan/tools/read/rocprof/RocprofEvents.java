package io.gpuspan.tools.read.rocprof;

import io.gpuspan.tools.read.document.Fields;
import io.gpuspan.tools.read.document.JsonDocument;
import io.gpuspan.tools.read.input.Lines;
import io.gpuspan.tools.read.input.LogFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * rocprof v1's {@code results.json}: Chrome's events, each with a row of a table as its arguments.
 * It has no correlation ids. Arrows at its end tie work to calls by their times, so those wait.
 */
public final class RocprofEvents {
  private static final Pattern OWN_FIELD = Pattern.compile("/traceEvents/\\d+/args/BeginNs");
  private static final Pattern ENQUEUES = Pattern.compile("(?i)launch|memcpy|memset|copy|dispatch");
  private static final Set<String> NOT_CELLS = Set.of("Name", "Data", "args");
  private static final long MAX_WAITING_BYTES = 64 << 20;

  /** An event's {@code pid} is a section of the page. These have calls, and all others work. */
  private static final Map<Long, String> CALL_SECTIONS =
      Map.of(0L, "marker", 2L, "hip_api", 3L, "hsa_api", 4L, "kfd_api");

  private record Call(Row row, long endUs) {}

  private record Start(long section, long us) {}

  private final LogFile file;
  private final RocprofRows rows;
  private final Column.Cache columns = new Column.Cache();
  private final List<Row> waiting = new ArrayList<>();
  private final Map<Long, TreeMap<Long, Call>> callsByThread = new HashMap<>();
  private final Map<Start, List<Row>> work = new HashMap<>();
  private long waitingBytes;
  private long correlations;

  /** The call at which the latest arrow began. */
  private @Nullable Row caller;

  private RocprofEvents(LogFile file) {
    this.file = file;
    this.rows = new RocprofRows(file);
  }

  public static boolean isOne(Set<String> firstNames, Lines input) throws IOException {
    return firstNames.contains("traceEvents") && JsonDocument.hasEarly(input, OWN_FIELD);
  }

  public static void read(Lines input, LogFile file) throws IOException {
    RocprofEvents events = new RocprofEvents(file);
    JsonDocument.read(
        input,
        file,
        json ->
            json.members(
                name -> {
                  if (name.equals("traceEvents")) {
                    json.records(events::event);
                  }
                }));
    for (Row row : events.waiting) {
      events.rows.add(row);
    }
  }

  private void event(Fields event) throws IOException {
    switch (event.text("ph")) {
      case "X" -> record(event);
      case "s" -> caller = callAt(event.numberOrZero("tid"), event.numberOrZero("ts"));
      case "t", "f" -> tie(work.getOrDefault(start(event), List.of()));
      default -> {}
    }
  }

  private void record(Fields event) throws IOException {
    String domain = CALL_SECTIONS.get(event.numberOrZero("pid"));
    String name = event.text("name");
    Row row = row(event.object("args"), name, domain);
    if (domain != null && (domain.equals("marker") || !ENQUEUES.matcher(name).find())) {
      rows.add(row);
    } else if (waitingBytes > MAX_WAITING_BYTES) {
      file.count("calls and device work left unjoined, as they are too many to hold");
      rows.add(row);
    } else {
      waitingBytes += row.roughSize();
      waiting.add(row);
      long us = event.numberOrZero("ts");
      if (domain == null) {
        work.computeIfAbsent(start(event), unused -> new ArrayList<>(1)).add(row);
      } else {
        // The start and the duration are both rounded down.
        callsByThread
            .computeIfAbsent(event.numberOrZero("tid"), unused -> new TreeMap<>())
            .put(us, new Call(row, us + event.numberOrZero("dur") + 1));
      }
    }
  }

  private Row row(Fields cells, String name, @Nullable String domain) {
    Row row = new Row(false);
    row.origin = file.origin();
    for (String cell : cells.names()) {
      if (!NOT_CELLS.contains(cell)) {
        row.put(columns.named(cell), cell, String.valueOf(cells.get(cell)));
      }
    }
    if (domain != null) {
      return arguments(
          cells.text("args"), row.with(Column.DOMAIN, domain).with(Column.FUNCTION, name));
    }
    // Only what HIP reports has a dev-id.
    return row.with(Column.DOMAIN, cells.get("dev-id") == null ? "hsa_ops" : "hip_ops")
        .with(Column.OPERATION, name.startsWith("async-copy") ? "COPY" : name);
  }

  /** Turns {@code ( kernel(NAME) size(4) kind(1))} back into what roctracer wrote. */
  private static Row arguments(String text, Row row) {
    String opening = "( kernel(";
    int end = text.startsWith(opening) ? RocprofText.closing(text, opening.length()) : -1;
    return row.with(Column.KERNEL, end < 0 ? null : text.substring(opening.length(), end))
        .with(Column.ARGUMENTS, text.substring(end + 1).replace('(', '=').replace(')', ','));
  }

  private static Start start(Fields event) {
    return new Start(event.numberOrZero("pid"), event.numberOrZero("ts"));
  }

  private @Nullable Row callAt(long thread, long us) {
    TreeMap<Long, Call> calls = callsByThread.get(thread);
    Map.Entry<Long, Call> latest = calls == null ? null : calls.floorEntry(us);
    return latest == null || latest.getValue().endUs() < us ? null : latest.getValue().row();
  }

  /** Of two commands that began in one microsecond, an arrow may mean either. */
  private void tie(List<Row> targets) {
    if (caller != null && targets.size() == 1) {
      if (!caller.has(Column.CORRELATION)) {
        caller.with(Column.CORRELATION, ++correlations);
      }
      for (Column column : List.of(Column.CORRELATION, Column.PID, Column.TID)) {
        targets.get(0).with(column, caller.text(column));
      }
    }
    caller = null;
  }
}
