package io.gpuspan.check;

import io.gpuspan.check.Finding.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Checks the agent on each GPU API of this machine. The bundle's launcher sets its properties. */
public final class GpuCheck {
  private static final List<String> APIS = List.of("cuda", "opencl", "hip");
  private static final List<String> DRIVER_NODES =
      List.of("/dev/nvidiactl", "/dev/kfd", "/dev/dri/renderD128");
  private static final String USAGE =
      """
      Usage: gpu-check [--quick] [cuda] [opencl] [hip]

      Checks gpuspan on the named GPU APIs, or on all that this machine has, and prints a report.
      It takes about a minute for each. --quick measures too little to judge the overhead.
      Exit status: 0 passed, 1 failed or found no device, 2 wrong usage.""";

  private final Report report;
  private final boolean quick;

  private GpuCheck(Report report, boolean quick) {
    this.report = report;
    this.quick = quick;
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    List<String> named = new ArrayList<>(List.of(args));
    boolean quick = named.removeIf("--quick"::equals);
    if (named.contains("--help") || named.contains("-h")) {
      System.out.println(USAGE);
      return;
    }
    if (!APIS.containsAll(named)) {
      named.removeAll(APIS);
      System.err.println("gpu-check: unknown argument: " + named.get(0) + "\n" + USAGE);
      System.exit(2);
    }

    Path agent = Path.of(System.getProperty("check.agent"));
    Path folder = Files.createTempDirectory("gpu-check-");
    Report report = new Report(folder.resolve("report.txt"));
    describeMachine(report);
    GpuCheck check = new GpuCheck(report, quick);
    int devices = 0;
    for (String api : named.isEmpty() ? APIS : named) {
      // Each OpenCL platform is another vendor's driver.
      int limit = api.equals("opencl") ? 8 : 1;
      int index = 0;
      while (index < limit && check.device(new Runner(agent, folder, api, index))) {
        index++;
      }
      devices += index;
      if (index == 0 && !named.isEmpty()) {
        report.add(Finding.of(false, "device", "%s was asked for by name", api));
      }
    }
    boolean passed = devices > 0 && report.failures() == 0;
    report.line(
        "\n%s. Devices checked: %d, failures: %d"
            .formatted(passed ? "PASSED" : "FAILED", devices, report.failures()));
    System.out.println("To report a bug, attach report.txt and the other files in " + folder);
    System.exit(passed ? 0 : 1);
  }

  private static void describeMachine(Report report) throws IOException {
    report.line("gpu-check for gpuspan " + System.getProperty("check.version"));
    report.line(
        "Linux %s on %s, %d processors, %s, Java %s"
            .formatted(
                System.getProperty("os.version"),
                System.getProperty("os.arch"),
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("check.libc"),
                Runtime.version()));
    for (String driver : List.of("nvidia", "amdgpu")) {
      Path version = Path.of("/sys/module", driver, "version");
      if (Files.isReadable(version)) {
        report.line("Kernel driver " + driver + " " + Files.readString(version).strip());
      }
    }
  }

  /** Returns whether there is such a device. */
  private boolean device(Runner runner) throws IOException, InterruptedException {
    Runner.Outcome probe;
    try {
      probe = runner.bare("probe");
    } catch (IOException e) {
      report.line("\n" + runner.api());
      report.add(Finding.of(false, "run", "%s", String.valueOf(e.getMessage())));
      return false;
    }
    if (!probe.get("absent").isEmpty()) {
      if (runner.index() == 0) {
        report.line("\n" + runner.api() + ": not present (" + probe.get("absent") + ")");
      }
      return false;
    }
    report.line("\n" + runner.api() + ": " + probe.get("device"));
    try {
      boolean cpu = Boolean.parseBoolean(probe.get("cpu"));
      checkTrace(runner, probe, cpu);
      int pairs = quick ? 1 : Overhead.PAIRS_FOR_A_VERDICT;
      String rounds = probe.get("rounds.100us");
      report.add(Overhead.measure(runner, rounds, pairs, quick ? 200 : 1500).judge(cpu));
    } catch (IOException e) {
      report.add(Finding.of(false, "run", "%s", String.valueOf(e.getMessage())));
    }
    return true;
  }

  private void checkTrace(Runner runner, Runner.Outcome probe, boolean cpu)
      throws IOException, InterruptedException {
    Runner.Outcome run = runner.traced("all", "check", probe.get("rounds.1ms"));
    if (!run.get("absent").isEmpty()) {
      throw new IOException("under the agent, the device is gone: " + run.get("absent"));
    }
    report.line("  " + run.get("libraries").replace(" /", "\n  /"));
    boolean correct = Boolean.parseBoolean(run.get("correct"));
    String fault =
        Boolean.parseBoolean(probe.get("correct"))
            ? "are wrong under the agent"
            : "are wrong, and without the agent too";
    report.add(Finding.of(correct, "results", correct ? "equal Java's" : fault));

    TraceCheck trace = new TraceCheck(Span.read(runner.spans("all")));
    long[] times =
        Arrays.stream(run.get("times").split(" ", -1)).mapToLong(Long::parseLong).toArray();
    boolean hasDriver = !cpu && DRIVER_NODES.stream().map(Path::of).anyMatch(Files::exists);
    for (Finding finding :
        List.of(
            trace.counts(),
            trace.nesting(),
            trace.copies(),
            trace.times(times),
            trace.driver(hasDriver))) {
      report.add(finding);
    }
    for (String notice :
        run.output().lines().filter(line -> line.startsWith("gpuspan: ")).toList()) {
      report.add(Finding.of(Verdict.NOTE, "agent", "%s", notice));
    }
  }
}
