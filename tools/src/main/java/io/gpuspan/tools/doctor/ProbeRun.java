package io.gpuspan.tools.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuspan.model.Event;
import io.gpuspan.tools.read.Logs;
import io.gpuspan.tools.read.input.UnusableLogException;
import io.gpuspan.tools.read.timeline.ReadListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * What came of running one API's probe in a child JVM under the agent.
 *
 * @param checks the probe's own, and one more if the child crashed or hung
 * @param notices the agent's lines on standard error, without their prefix
 */
record ProbeRun(ProbedApi api, List<Check> checks, List<String> notices, List<Event> events) {
  private static final String PREFIX = "gpuspan: ";
  private static final String CHILD = "test run";

  static ProbeRun run(ProbedApi api, String options, Path jar, Duration limit, Workspace workspace)
      throws IOException, InterruptedException {
    Path folder = workspace.folder;
    CheckFile findings = new CheckFile(folder.resolve("findings"));
    Path spans = folder.resolve("spans.jsonl");
    Path output = folder.resolve("output");
    ProcessBuilder builder = new ProcessBuilder(command(api, options, jar, findings));
    // Whatever the user has set up for the agent, this trace goes only to the file.
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.matches("(OTEL|GPUSPAN)_.*|(JAVA_TOOL|JDK_JAVA|_JAVA)_OPTIONS"));
    builder.environment().put("GPUSPAN_FILE", spans.toString());
    Process child =
        workspace.start(builder.redirectErrorStream(true).redirectOutput(output.toFile()));
    child.getOutputStream().close();
    boolean ended = child.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS);
    workspace.stop();

    List<Check> checks = new ArrayList<>(findings.read());
    List<String> lines = new String(Files.readAllBytes(output), UTF_8).lines().toList();
    if (!ended) {
      String advice = "The driver may be hung: see dmesg. On a slow machine, raise --timeout.";
      checks.add(Check.fail(CHILD, "no answer after " + limit.toSeconds() + " s", advice));
    } else if (child.exitValue() != 0) {
      checks.add(crash(child.exitValue(), lines));
    }
    List<String> notices =
        lines.stream()
            .filter(line -> line.startsWith(PREFIX))
            .map(line -> line.substring(PREFIX.length()))
            .toList();
    return new ProbeRun(api, checks, notices, read(spans));
  }

  private static List<String> command(ProbedApi api, String options, Path jar, CheckFile findings) {
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-javaagent:" + jar + "=" + options,
        "-Dgpuspan.tmpdir=" + Workspace.agentsFolder(),
        "-XX:ErrorFile=" + findings.file().resolveSibling("crash.log"),
        "-XX:-CreateCoredumpOnCrash",
        "-jar",
        jar.toString(),
        "doctor",
        "--probe=" + api,
        "--findings=" + findings.file());
  }

  /** Quotes the frame that the JVM blames for a crash, or else the child's first words. */
  private static Check crash(int status, List<String> lines) {
    int blame = lines.indexOf("# Problematic frame:") + 1;
    String detail =
        lines.stream()
            .skip(blame)
            .filter(line -> !line.isBlank())
            .findFirst()
            .map(line -> ": " + line.replaceFirst("^# ", ""))
            .orElse("");
    return Check.fail(
        CHILD,
        "the JVM died with status " + status + detail,
        "If the vendor's own tools work here, please report this to gpuspan.");
  }

  private static List<Event> read(Path spans) throws IOException {
    List<Event> events = new ArrayList<>();
    try {
      Logs.of(spans).readInto(events::add, ReadListener.SILENT);
    } catch (UnusableLogException nothingTraced) {
      return List.of();
    }
    return events;
  }

  boolean ranKernel() {
    return checks.stream()
        .anyMatch(
            check -> check.subject().equals(Probe.KERNEL) && check.verdict() == Check.Verdict.OK);
  }
}
