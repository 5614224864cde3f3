package io.gpuspan.tools.status;

import io.gpuspan.hooks.flight.BusyQueue;
import io.gpuspan.hooks.flight.BusyThread;
import io.gpuspan.hooks.flight.Device;
import io.gpuspan.hooks.flight.Evidence;
import io.gpuspan.hooks.flight.FlightEntry;
import io.gpuspan.hooks.flight.FlightFile;
import io.gpuspan.hooks.flight.Hold;
import io.gpuspan.hooks.flight.Holdup;
import io.gpuspan.hooks.flight.Outstanding;
import io.gpuspan.hooks.flight.Overview;
import io.gpuspan.hooks.flight.Owner;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Notices;
import io.gpuspan.model.Units;
import io.gpuspan.tools.read.recorder.RecorderFile;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;

/** Lays out the state of one process, or the list of them, for a terminal. */
public final class StatusText {
  private static final int MAX_ROWS = 20;

  private final StringBuilder text = new StringBuilder();

  private StatusText() {}

  public static String ofAll(List<RecorderFile> recorders) {
    StatusText out = new StatusText();
    if (recorders.isEmpty()) {
      out.line("No JVM is being traced, and none has left a flight recorder.");
      return out.text.toString();
    }
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("pid", "service", "state", "recorder"));
    for (RecorderFile recorder : recorders) {
      FlightFile file = recorder.file();
      rows.add(List.of(Long.toString(file.pid()), service(file), state(recorder), recorder.name()));
    }
    out.table("", rows, 0);
    return out.text.toString();
  }

  public static String of(RecorderFile recorder) {
    StatusText out = new StatusText();
    FlightFile file = recorder.file();
    out.line("%s (pid %d): %s".formatted(service(file), file.pid(), state(recorder)));
    out.line("Recorder: " + recorder.name() + (file.isCutOff() ? " (cut off)" : ""));
    if (!file.untracedApis().isEmpty()) {
      out.line("Not traced: " + String.join(", ", file.untracedApis()));
    }
    out.addOverview(recorder);
    out.addRate(recorder);
    Outstanding work = Outstanding.of(file, recorder.now());
    out.addThreads(work);
    out.addQueues(work);
    out.addOwners(file);
    List<Holdup> stalls = work.stalls();
    if (!stalls.isEmpty()) {
      out.heading("Stalled", false);
      stalls.forEach(stall -> out.line("  " + Evidence.ofStall(stall, recorder.now())));
    }
    return out.text.toString();
  }

  /** Returns, say, "12 dropped (queue_full 10, unfinished 2)". */
  public static String drops(Map<String, Long> byReason) {
    StringJoiner reasons = new StringJoiner(", ", " (", ")").setEmptyValue("");
    byReason.forEach((reason, spans) -> reasons.add(reason + " " + Units.count(spans)));
    long all = byReason.values().stream().mapToLong(Long::longValue).sum();
    return Units.count(all) + " dropped" + reasons;
  }

  private void addOverview(RecorderFile recorder) {
    Overview overview = recorder.file().overview();
    if (overview == null) {
      return;
    }
    line(
        "Sampling: "
            + overview.sample()
            + (overview.slowNs() > 0
                ? ", and work of " + Units.time(overview.slowNs()) + " or more"
                : "")
            + (overview.isBeingCaptured() && recorder.isLive() ? "; a capture is under way" : ""));
    if (overview.destinations().isEmpty()) {
      line("Destination: none");
    }
    for (Overview.Destination to : overview.destinations()) {
      line("Destination: " + to.name());
      line(
          "  %s exported, %s sampled out, %s%s"
              .formatted(
                  Units.count(to.exported(), "span", "spans"),
                  Units.count(to.sampledOut()),
                  to.waiting() > 0 ? Units.count(to.waiting()) + " waiting, " : "",
                  drops(to.dropped())));
    }
  }

  private void addRate(RecorderFile recorder) {
    FlightFile.RecentWork work = recorder.file().recentWork();
    if (work == null || !recorder.file().isWatched()) {
      return;
    }
    double rate = (double) work.launches() * 1e9 / (double) work.ns();
    line(
        "Rate: %s launches a second, in the last %s%s"
            .formatted(
                rate > 0 && rate < 9.95
                    ? Double.toString((double) Math.round(rate * 10) / 10)
                    : Units.count(Math.round(rate)),
                Units.time(work.ns()),
                recorder.isLive() && !recorder.isStopped() ? "" : " that it ran"));
  }

  private static String service(FlightFile file) {
    return Objects.requireNonNullElse(file.resource().get(Keys.SERVICE_NAME), "process");
  }

  private static String state(RecorderFile recorder) {
    if (recorder.isStopped()) {
      return "stopped, has not run for " + Evidence.age(recorder.file().seenAt(), recorder.now());
    }
    if (recorder.isLive()) {
      return (Outstanding.of(recorder.file(), recorder.now()).stalls().isEmpty() ? "" : "stalled, ")
          + "running for "
          + Evidence.age(recorder.file().started(), recorder.now());
    }
    Instant last = recorder.instant(recorder.now()).truncatedTo(ChronoUnit.SECONDS);
    return (recorder.file().hasExited() ? "exited at " : "dead, last seen at ") + last;
  }

  private void addThreads(Outstanding work) {
    heading("Calls in progress", work.threads().isEmpty());
    for (BusyThread thread : work.threads()) {
      FlightEntry first = thread.calls().get(0);
      long osId = first.caller().osId();
      line(
          "  Thread "
              + Evidence.thread(first.caller())
              + (osId == 0 ? " (virtual)" : " (tid " + osId + ")")
              + inTrace(first));
      List<List<String>> rows = new ArrayList<>();
      for (FlightEntry call : thread.calls()) {
        rows.add(
            List.of(
                Evidence.age(call.start(), work.now()),
                call.name()
                    + (call.kernel() == null ? "" : " of " + call.kernel())
                    + (call.layer() == Layer.JAVA ? Evidence.at(call.site()) : "")));
      }
      table("    ", rows, 1);
    }
  }

  private void addQueues(Outstanding work) {
    heading("Outstanding work, oldest first", work.queues().isEmpty());
    for (BusyQueue queue : work.queues()) {
      Device device = queue.device();
      line("  In " + queue.name() + (device == null ? "" : " on " + device.label()));
      List<List<String>> rows = new ArrayList<>();
      long more = queue.count();
      for (FlightEntry command : queue.commands().stream().limit(MAX_ROWS).toList()) {
        more -= command.count();
        Hold hold = work.holdOf(command);
        rows.add(
            List.of(
                Evidence.age(command.start(), work.now()),
                Evidence.command(command)
                    + Evidence.times(command.count())
                    + ", from thread "
                    + Evidence.thread(command.caller())
                    + inTrace(command)
                    + (hold == null ? "" : ", behind the " + Evidence.userEvent(hold))));
      }
      table("    ", rows, 1);
      addRemainder("    ", more);
    }
  }

  private static String inTrace(FlightEntry entry) {
    FlightEntry.Request request = entry.request();
    return request == null ? "" : ", in trace " + request.traceId();
  }

  private void addOwners(FlightFile file) {
    List<Device> devices = file.devices().stream().filter(one -> one.peakBytes() > 0).toList();
    List<Owner> live = file.owners(false).stream().filter(owner -> owner.objects() > 0).toList();
    List<Owner> placeless =
        live.stream().filter(o -> o.isMemory() && !o.isOfLibrary() && o.device() == null).toList();
    heading("Live memory", devices.isEmpty() && placeless.isEmpty());
    for (Device device : devices) {
      line(
          "  On %s: %s, peak %s"
              .formatted(
                  device.label(), Units.bytes(device.bytes()), Units.bytes(device.peakBytes())));
      addOwners(
          live.stream()
              .filter(owner -> owner.device() != null && owner.device().number() == device.number())
              .toList());
    }
    if (!placeless.isEmpty()) {
      line("  On no one device");
      addOwners(placeless);
    }
    addLibraries("Libraries' objects, within that memory", Owner.LIBRARY_MEMORY, live);
    addLibraries("Libraries' objects in host memory", Owner.HOST_MEMORY, live);
    List<Owner> others = live.stream().filter(owner -> !owner.isMemory()).toList();
    heading("Live objects", others.isEmpty());
    addOwners(others);
  }

  private void addLibraries(String title, String type, List<Owner> live) {
    List<Owner> owners = live.stream().filter(owner -> owner.type().equals(type)).toList();
    if (!owners.isEmpty()) {
      heading(title, false);
      addOwners(owners);
    }
  }

  private void addOwners(List<Owner> owners) {
    if (owners.isEmpty()) {
      return;
    }
    boolean memory = owners.get(0).isMemory();
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("live", "peak", memory ? "count" : "type", "Java line", "call", "thread", ""));
    for (Owner owner : owners.stream().limit(MAX_ROWS).toList()) {
      rows.add(
          List.of(
              memory ? Units.bytes(owner.bytes()) : Units.count(owner.objects()),
              memory ? Units.bytes(owner.peakBytes()) : Units.count(owner.peakObjects()),
              memory ? Units.count(owner.objects()) : owner.type(),
              owner.site() == null ? "-" : owner.site().location(),
              Objects.requireNonNullElse(owner.function(), "(other lines)"),
              Objects.requireNonNullElse(owner.thread(), "-")
                  + (owner.hasSeveralThreads() ? " and others" : ""),
              remark(owner)));
    }
    table("    ", rows, 3);
    addRemainder("    ", owners.size() - MAX_ROWS);
  }

  private static String remark(Owner owner) {
    return switch (owner.verdict()) {
      case NONE -> owner.isGrowing() ? "growing" : "";
      case FREED_BY_COLLECTOR -> "freed by the collector";
      default -> owner.isGrowing() ? "growing, leaks" : "leaked";
    };
  }

  private void addRemainder(String indent, long more) {
    if (more > 0) {
      line(indent + "... and " + Units.count(more) + " more");
    }
  }

  private void heading(String title, boolean isEmpty) {
    line("");
    line(title + (isEmpty ? ": none" : ""));
  }

  /** The first {@code figures} columns are set to the right. */
  private void table(String indent, List<List<String>> rows, int figures) {
    for (List<String> row : rows) {
      StringJoiner cells = new StringJoiner("  ", indent, "");
      for (int i = 0; i < row.size(); i++) {
        int column = i;
        int width = rows.stream().mapToInt(other -> other.get(column).length()).max().orElse(0);
        String padding = " ".repeat(width - row.get(i).length());
        cells.add(i < figures ? padding + row.get(i) : row.get(i) + padding);
      }
      line(cells.toString());
    }
  }

  private void line(String line) {
    text.append(Notices.printable(line).stripTrailing()).append(System.lineSeparator());
  }
}
