package io.gpuspan.check;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks the agent on each GPU API of this machine. The bundle's launcher sets its properties. */
public final class GpuCheck {
  private static final List<String> APIS = List.of("cuda", "opencl", "hip");
  private static final String TIME_LIMIT = "--time-limit=";
  private static final String USAGE =
      """
      Usage: gpu-check [--quick] [--time-limit=SECONDS] [cuda] [opencl] [hip]

      Checks gpuspan on the named GPU APIs, or on all that this machine has, and prints a report.
      It takes about a minute for each. --quick measures too little to judge the overhead.
      A run that takes longer than the time limit, 180 s by default, has hung. The check goes on.
      Exit status: 0 passed, 1 failed or found no device, 2 wrong usage.""";

  private final Path agent = Path.of(System.getProperty("check.agent"));
  private final Path folder;
  private final Report report;
  private final boolean quick;
  private final Duration timeLimit;
  private int devices;

  private GpuCheck(Path folder, boolean quick, Duration timeLimit) {
    this.folder = folder;
    this.quick = quick;
    this.timeLimit = timeLimit;
    report = new Report(folder.resolve("report.txt"));
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    List<String> named = new ArrayList<>(List.of(args));
    boolean quick = named.removeIf("--quick"::equals);
    Duration timeLimit = Duration.ofMinutes(3);
    for (String argument : args) {
      if (argument.matches(TIME_LIMIT + "[1-9]\\d{0,5}")) {
        timeLimit = Duration.ofSeconds(Long.parseLong(argument.substring(TIME_LIMIT.length())));
        named.remove(argument);
      }
    }
    if (named.contains("--help") || named.contains("-h")) {
      System.out.println(USAGE);
      return;
    }
    if (!APIS.containsAll(named)) {
      named.removeAll(APIS);
      System.err.println("gpu-check: unknown argument: " + named.get(0) + "\n" + USAGE);
      System.exit(2);
    }

    Path folder = Files.createTempDirectory("gpu-check-");
    boolean passed = new GpuCheck(folder, quick, timeLimit).run(named);
    System.out.println("To report a bug, attach report.txt and the other files in " + folder);
    System.exit(passed ? 0 : 1);
  }

  private boolean run(List<String> named) throws IOException, InterruptedException {
    describeMachine();
    for (String api : named.isEmpty() ? APIS : new LinkedHashSet<>(named)) {
      int before = devices + report.failures();
      report.attempt(() -> checkApi(api));
      if (devices + report.failures() == before && !named.isEmpty()) {
        report.add(Finding.of(false, "device", "%s was asked for by name", api));
      }
    }
    boolean passed = devices > 0 && report.failures() == 0;
    report.line(
        "\n%s. Devices checked: %d, failures: %d"
            .formatted(passed ? "PASSED" : "FAILED", devices, report.failures()));
    return passed;
  }

  private void describeMachine() throws IOException {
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

  private void checkApi(String api) throws IOException, InterruptedException {
    for (Platform platform : Platform.of(api, folder)) {
      report.attempt(() -> checkPlatform(platform));
    }
  }

  private void checkPlatform(Platform platform) throws IOException, InterruptedException {
    int count = 1;
    if (platform.api().equals("opencl")) {
      Runner.Outcome found = ask(new Runner(agent, folder, timeLimit, platform, 0), "count");
      count = found == null ? 0 : Integer.parseInt(found.get("platforms"));
    }
    for (int index = 0; index < count; index++) {
      Runner runner = new Runner(agent, folder, timeLimit, platform, index);
      report.attempt(() -> checkDevice(runner));
    }
  }

  private void checkDevice(Runner runner) throws IOException, InterruptedException {
    Runner.Outcome probe = ask(runner, "probe");
    if (probe != null) {
      devices++;
      Platform checked = runner.platform();
      String name = checked.equals(Platform.WITH_CUPTI) ? checked.title() : checked.api();
      report.line("\n" + name + ": " + probe.get("device"));
      new DeviceCheck(runner, probe, report).run(quick);
    }
  }

  /** Runs a task without the agent. Returns null, and says so, if there is no device. */
  private Runner.@Nullable Outcome ask(Runner runner, String task)
      throws IOException, InterruptedException {
    String title = "\n" + runner.platform().title();
    Runner.Outcome outcome;
    try {
      outcome = runner.bare(task);
    } catch (IOException e) {
      report.line(title);
      throw e;
    }
    if (!outcome.get("absent").isEmpty()) {
      report.line(title + ": not present (" + outcome.get("absent") + ")");
      return null;
    }
    return outcome;
  }
}
