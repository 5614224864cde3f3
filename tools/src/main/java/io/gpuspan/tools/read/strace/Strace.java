package io.gpuspan.tools.read.strace;

import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.tools.read.entry.CallEntries;
import io.gpuspan.tools.read.entry.Entry;
import io.gpuspan.tools.read.entry.Ioctls;
import io.gpuspan.tools.read.entry.NodeCalls;
import io.gpuspan.tools.read.input.Format;
import io.gpuspan.tools.read.input.LogFile;
import io.gpuspan.tools.read.run.Origin;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * strace's output. It follows descriptors to GPU device nodes, and keeps each ioctl on one and each
 * failure to open, find or make one. All other system calls are understood and left out.
 */
public final class Strace implements Format {
  private static final int MAX_THREADS = 100_000;
  private static final Set<String> SPAWNS = Set.of("clone", "clone3", "fork", "vfork");

  /** A descriptor, with its path if {@code -y} gave one. */
  private static final Pattern DESCRIPTOR = Pattern.compile("(\\d+)(?:<([^<>]*)[^,]*)?,?\\s*");

  private static final Pattern IOCTL = Pattern.compile("ioctl\\(\\d+[,<]");
  private static final Pattern PATH = Pattern.compile("\"([^\"]*)\"");

  /** Runtimes try each number in turn, so it means nothing that one of these is missing. */
  private static final Pattern PROBED = Pattern.compile(".*\\d");

  /** The GPU nodes that a process has open, by descriptor. Its threads share this. */
  private record Tracee(long pid, Map<String, String> nodes) {
    Tracee forked(long child) {
      return new Tracee(child, new HashMap<>(nodes));
    }
  }

  /** A call, with when and where it began. */
  private record Begun(StraceLine call, long ns, @Nullable Origin origin) {
    Begun completedBy(StraceLine rest, @Nullable Origin restOrigin) {
      return new Begun(
          call.completedBy(rest), ns, origin == null ? null : origin.followedBy(restOrigin));
    }
  }

  private final LogFile file;
  private final CallEntries functions = new CallEntries();
  private final Ioctls ioctls = new Ioctls();
  private final StraceClock clock = new StraceClock();
  private final Map<Long, Tracee> processes = new HashMap<>();
  private final Map<Long, Begun> unfinished = new LinkedHashMap<>();
  private @Nullable Tracee first;

  public Strace(LogFile file) {
    this.file = file;
  }

  @Override
  public boolean read(String text) throws IOException {
    // Web pages keep strace's alignment with no-break spaces.
    List<String> parts = StraceLine.unpaste(text.replace('\u00a0', ' '));
    boolean taken = false;
    for (int i = 0; i < parts.size(); i++) {
      StraceLine line = StraceLine.parse(parts.get(i));
      if (line != null && isStraces(line)) {
        file.morePartsFollow(i + 1 < parts.size());
        String part = parts.get(i);
        file.recordReads(() -> part);
        accept(line);
        taken = true;
      }
    }
    return taken;
  }

  @Override
  public int recordsMissedIn(String line) {
    return line.contains("ioctl(") && IOCTL.matcher(line).find() ? 1 : 0;
  }

  /** Program output can look like a call too, but has no result and no thread id or time. */
  private boolean isStraces(StraceLine line) {
    boolean prefixed = line.tid() != 0 || line.time() != null;
    return line.result() != null
        || line.arguments().endsWith("<unfinished ...>")
        || (first != null
            && (prefixed
                || file.mayBeCutOff()
                || line.name().equals("+++")
                || SPAWNS.contains(line.name())));
  }

  private void accept(StraceLine line) throws IOException {
    long now = clock.read(line.time());
    Tracee process = process(line.tid());
    if (line.name().equals("---")) {
      return;
    }
    // On a terminal, strace prints no id for the first thread until there is a second.
    long thread = line.resumed() && !unfinished.containsKey(line.tid()) ? 0 : line.tid();
    Begun earlier = unfinished.remove(thread);
    if (earlier != null) {
      boolean continues = line.resumed() && earlier.call().name().equals(line.name());
      finish(continues ? earlier.completedBy(line, file.origin()) : earlier, process);
    }
    if (line.name().equals("+++")) {
      processes.remove(line.tid());
    } else if (!line.resumed()) {
      begin(line, now, process);
    }
  }

  private void begin(StraceLine line, long now, Tracee process) throws IOException {
    if (line.name().equals("close")) {
      // At once: another thread can be given the number before this call is seen to return.
      Matcher descriptor = DESCRIPTOR.matcher(line.arguments());
      if (descriptor.lookingAt()) {
        process.nodes().remove(descriptor.group(1));
      }
    } else if (line.result() != null) {
      finish(new Begun(line, now, file.origin()), process);
    } else if (file.mayBeCutOff()) {
      file.damaged();
    } else {
      unfinished.put(line.tid(), new Begun(line, now, file.origin()));
    }
  }

  private Tracee process(long tid) throws IOException {
    Tracee process = processes.get(tid);
    if (process == null) {
      if (processes.size() >= MAX_THREADS) {
        throw file.refusal("more than the limit of 100,000 threads are alive at once");
      }
      first = first == null ? new Tracee(tid, new HashMap<>()) : first;
      process = first;
      // A child often runs before the call that made it is seen to return.
      for (Begun begun : unfinished.values()) {
        StraceLine call = begun.call();
        if (SPAWNS.contains(call.name())) {
          process = child(call, processes.getOrDefault(call.tid(), first), tid);
        }
      }
      processes.put(tid, process);
    }
    return process;
  }

  private static Tracee child(StraceLine spawn, Tracee parent, long tid) {
    String flags = spawn.arguments();
    boolean notYetPrinted = spawn.name().startsWith("clone") && !flags.contains("flags=");
    return notYetPrinted || flags.contains("CLONE_FILES") ? parent : parent.forked(tid);
  }

  private void finish(Begun begun, Tracee process) throws IOException {
    StraceLine call = begun.call();
    String result = call.errno() == null && !"?".equals(call.result()) ? call.result() : null;
    Matcher descriptor = DESCRIPTOR.matcher(call.arguments());
    String node = null;
    if (descriptor.lookingAt()) {
      node =
          descriptor.group(2) != null
              ? descriptor.group(2)
              : process.nodes().get(descriptor.group(1));
    }
    switch (call.name()) {
      case "ioctl" -> {
        if (descriptor.lookingAt()) {
          String name = ioctls.nameOf(call.arguments().substring(descriptor.end()), node);
          add(begun, process, name, node);
        }
      }
      case "open", "openat", "openat2" -> assign(process, result, addIfFailed(begun, process));
      case "dup", "dup2", "dup3" -> assign(process, result, node);
      case "fcntl", "fcntl64" ->
          assign(process, call.arguments().contains("F_DUPFD") ? result : null, node);
      case "socket", "accept", "accept4", "creat", "memfd_create" -> assign(process, result, null);
      case "execve", "execveat" -> {
        if (result != null) {
          process.nodes().clear(); // A new program opens the devices for itself.
        }
      }
      default -> {
        if (SPAWNS.contains(call.name()) && result != null && result.matches("\\d{1,9}")) {
          spawned(call, process, Long.parseLong(result));
        } else if (call.errno() != null && NodeCalls.namesAPath(call.name())) {
          addIfFailed(begun, process);
        }
      }
    }
  }

  private void spawned(StraceLine call, Tracee parent, long tid) {
    Tracee known = processes.get(tid);
    if (processes.size() < MAX_THREADS && (known == null || known.pid() != tid)) {
      processes.put(tid, child(call, parent, tid));
    }
  }

  /** Takes a call that names a path, and returns the path. */
  private String addIfFailed(Begun begun, Tracee process) throws IOException {
    StraceLine call = begun.call();
    Matcher quoted = PATH.matcher(call.arguments());
    String path = quoted.find() ? quoted.group(1) : "";
    boolean probe = "ENOENT".equals(call.errno()) && PROBED.matcher(path).matches();
    if (call.errno() != null && !probe && !call.errno().equals("EEXIST")) {
      add(begun, process, call.name(), path);
    }
    return path;
  }

  private static void assign(Tracee process, @Nullable String descriptor, @Nullable String path) {
    if (descriptor != null && path != null && Ioctls.driver(path) != null) {
      process.nodes().put(descriptor, path);
    } else if (descriptor != null) {
      process.nodes().remove(descriptor);
    }
  }

  /** Keeps the call if its node is a GPU's or, where the open was not logged, its request is. */
  private void add(Begun begun, Tracee process, String name, @Nullable String node)
      throws IOException {
    StraceLine call = begun.call();
    String driver = node == null ? null : Ioctls.driver(node);
    Entry guess = functions.call(name, null);
    String api = node == null && guess.layer == Layer.DRIVER ? guess.api : driver;
    if (api == null) {
      if (node == null && name.startsWith("ioctl 0x") && !"EBADF".equals(call.errno())) {
        file.count("ioctls on descriptors that only strace -y would name skipped");
      }
      return;
    }
    Entry entry = new Entry(Layer.DRIVER, guess.operation, api, name);
    entry.pid = process.pid();
    entry.tid = call.tid();
    entry.error = call.errno();
    entry.put(Keys.DEVICE_NODE, node);
    entry.clock = call.time() == null ? Entry.Clock.NONE : clock.kind();
    entry.start = begun.ns();
    entry.end = begun.ns() + Math.max(call.durationNs(), 0);
    entry.untimed = call.time() == null || call.durationNs() < 0;
    if (entry.untimed) {
      file.count("calls without a time (strace -ttt) or a duration (-T), kept as untimed");
    }
    LogFile.stamp(entry, begun.origin());
    file.add(entry);
  }

  @Override
  public void end() throws IOException {
    for (Begun begun : List.copyOf(unfinished.values())) {
      finish(begun, process(begun.call().tid()));
    }
  }
}
