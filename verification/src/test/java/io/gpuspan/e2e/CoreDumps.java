package io.gpuspan.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The core dumps of children. A JVM writes no {@code hs_err} file if it faults with the signal
 * blocked or handled by someone else, and then the dump is the only evidence.
 */
final class CoreDumps {
  /** Java, like a shell, reports a death by a signal as this plus the signal's number. */
  private static final int SIGNALLED = 128;

  /** The type in the ELF header of a dump. */
  private static final byte ET_CORE = 4;

  private static final Map<Integer, String> DUMPING =
      Map.of(
          3, "SIGQUIT", 4, "SIGILL", 5, "SIGTRAP", 6, "SIGABRT", 7, "SIGBUS", 8, "SIGFPE", 11,
          "SIGSEGV", 24, "SIGXCPU", 25, "SIGXFSZ", 31, "SIGSYS");

  private static final Map<Integer, String> NOT_DUMPING =
      Map.of(1, "SIGHUP", 2, "SIGINT", 9, "SIGKILL", 13, "SIGPIPE", 14, "SIGALRM", 15, "SIGTERM");

  private CoreDumps() {}

  /**
   * Raises this JVM's soft limit, which children inherit, to its hard one. A launcher in front of
   * each child would instead be given the child's {@code LD_PRELOAD}.
   */
  static void allow() {
    String self = Long.toString(ProcessHandle.current().pid());
    try {
      new ProcessBuilder("prlimit", "--pid", self, "--core=" + limit().hard() + ":")
          .start()
          .onExit()
          .join();
    } catch (IOException e) {
      // Tests can do without. A crash's message then gives the limit as the reason.
    }
  }

  /** Returns what to say after the exit status: the signal, and what became of the dump. */
  static String describe(Result result) {
    int signal = result.exitStatus() - SIGNALLED;
    if (DUMPING.containsKey(signal)) {
      return " (%s; %s)".formatted(DUMPING.get(signal), whereabouts(result.folder()));
    }
    return NOT_DUMPING.containsKey(signal) ? " (" + NOT_DUMPING.get(signal) + ")" : "";
  }

  /** Deletes the dump in the child's folder, if it crashed. */
  static void discard(Result result) {
    if (DUMPING.containsKey(result.exitStatus() - SIGNALLED)) {
      find(result.folder()).ifPresent(dump -> dump.toFile().delete());
    }
  }

  /** Returns whether this machine puts a dump into the working folder of the crashed process. */
  static boolean landInFolder() {
    return namesFileInFolder(pattern()) && !limit().soft().equals("0");
  }

  private static String whereabouts(Path folder) {
    Optional<Path> dump = find(folder);
    if (dump.isPresent()) {
      return "core dump: " + dump.get();
    }
    String pattern = pattern();
    Limit limit = limit();
    if (pattern.startsWith("|") || pattern.startsWith("@")) {
      return "kernel.core_pattern hands core dumps to " + pattern.substring(1);
    }
    if (limit.soft().equals("0")) {
      return "no core dump: ulimit -c is 0, and its hard limit is " + limit.hard();
    }
    if (!namesFileInFolder(pattern)) {
      return "kernel.core_pattern puts core dumps at '" + pattern + "'";
    }
    return "no core dump in that folder: it is full, or the process that crashed had another"
        + " folder or limit, or the child only exited with this status";
  }

  private static Optional<Path> find(Path folder) {
    String pattern = pattern();
    if (!namesFileInFolder(pattern)) {
      return Optional.empty();
    }
    // The kernel fills in each %x, and with kernel.core_uses_pid it appends the pid.
    String name =
        Arrays.stream(pattern.split("%.", -1))
            .map(Pattern::quote)
            .collect(Collectors.joining(".*", "", "(\\.\\d+)?"));
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> file.getFileName().toString().matches(name) && isCore(file))
          .findFirst();
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** A pattern such as {@code %e.%p} matches other files too. */
  private static boolean isCore(Path file) {
    try (var in = Files.newInputStream(file)) {
      byte[] header = in.readNBytes(17);
      return header.length == 17 && header[0] == 0x7f && header[1] == 'E' && header[16] == ET_CORE;
    } catch (IOException e) {
      return false;
    }
  }

  private static boolean namesFileInFolder(String pattern) {
    return pattern.matches("[^|@/][^/]*");
  }

  private static String pattern() {
    return lines("/proc/sys/kernel/core_pattern").stream().findFirst().orElse("");
  }

  private record Limit(String soft, String hard) {}

  private static Limit limit() {
    String label = "Max core file size";
    return lines("/proc/self/limits").stream()
        .filter(line -> line.startsWith(label))
        .map(line -> line.substring(label.length()).strip().split(" +"))
        .map(columns -> new Limit(columns[0], columns[1]))
        .findFirst()
        .orElse(new Limit("0", "0"));
  }

  /** By lines, since a sysctl file ends after a first read of one byte, as readString makes. */
  private static List<String> lines(String file) {
    try {
      return Files.readAllLines(Path.of(file));
    } catch (IOException e) {
      return List.of();
    }
  }
}
