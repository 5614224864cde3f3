package io.gpuspan.check;

import io.gpuspan.check.Finding.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs every check on one device, which has answered the {@code probe} task without the agent. */
record DeviceCheck(Runner runner, Runner.Outcome probe, Report report) {
  private static final List<String> DRIVER_NODES =
      List.of("/dev/nvidiactl", "/dev/kfd", "/dev/dri/renderD128");

  void run(boolean quick) throws IOException, InterruptedException {
    report.attempt(this::checkTrace);
    report.attempt(this::checkCuda);
    report.attempt(this::checkAmdOpenCl);
    report.attempt(this::checkLastDevice);
    report.attempt(this::checkIncidents);
    report.attempt(() -> checkOverhead(quick));
  }

  private boolean isCpu() {
    return Boolean.parseBoolean(probe.get("cpu"));
  }

  private void checkTrace() throws IOException, InterruptedException {
    Runner.Outcome run = runner.traced("sample=all", "check", probe.get("rounds.1ms"));
    report.line("  " + run.get("libraries").replace(" /", "\n  /"));
    boolean correct = Boolean.parseBoolean(run.get("correct"));
    String fault =
        Boolean.parseBoolean(probe.get("correct"))
            ? "are wrong under the agent"
            : "are wrong, and without the agent too";
    report.add(Finding.of(correct, "results", correct ? "equal Java's" : fault));

    List<Span> spans = Span.read(runner.spans("check"));
    TraceCheck trace = new TraceCheck(spans);
    boolean hasDriver = !isCpu() && DRIVER_NODES.stream().map(Path::of).anyMatch(Files::exists);
    for (Finding finding :
        List.of(
            trace.counts(),
            trace.nesting(),
            trace.copies(),
            trace.times(run.times()),
            trace.driver(hasDriver),
            Identity.parse(probe.get("identity")).judge(spans))) {
      report.add(finding);
    }
    for (String notice :
        run.output().lines().filter(line -> line.startsWith("gpuspan: ")).toList()) {
      report.add(Finding.of(Verdict.NOTE, "agent", "%s", notice));
    }
  }

  private void checkCuda() throws IOException, InterruptedException {
    if (!runner.platform().api().equals("cuda")) {
      return;
    }
    boolean withCupti = runner.platform().equals(Platform.WITH_CUPTI);
    long[] times = runner.traced("sample=all", "streams", probe.get("rounds.1ms")).times();
    StreamCheck streams = new StreamCheck(Span.read(runner.spans("streams")), times);
    report.add(streams.streams());
    report.add(streams.graph(withCupti));
    if (withCupti) {
      Runner byDefault = runner.on(Platform.CUDA);
      byDefault.traced("sample=all", "check", probe.get("rounds.1ms"));
      report.add(
          new TraceCheck(Span.read(runner.spans("check")))
              .against(new TraceCheck(Span.read(byDefault.spans("check")))));
    }
  }

  private void checkAmdOpenCl() throws IOException, InterruptedException {
    if (runner.platform().api().equals("opencl") && probe.get("libraries").contains("libamdocl")) {
      String request = runner.traced("sample=auto", "request").get("request");
      report.add(new RequestCheck(Span.read(runner.spans("request")), request).nesting());
    }
  }

  /** A mix-up of devices cannot show on the first. */
  private void checkLastDevice() throws IOException, InterruptedException {
    int last = Integer.parseInt(probe.get("devices")) - 1;
    if (last > 0) {
      Runner.Outcome run = runner.traced("sample=all", "identify", last);
      report.add(Identity.parse(run.get("identity")).judge(Span.read(runner.spans("identify"))));
    }
  }

  private void checkIncidents() throws IOException, InterruptedException {
    Runner.Outcome run =
        runner.traced(
            "stall=" + Workload.STALL_MILLISECONDS + "ms",
            "incidents",
            probe.get("rounds.1ms"),
            runner.log());
    IncidentCheck incidents = new IncidentCheck(Span.read(runner.spans("incidents")));
    report.add(incidents.stall(Long.parseLong(run.get("waited"))));
    report.add(incidents.leak());
  }

  private void checkOverhead(boolean quick) throws IOException, InterruptedException {
    int pairs = quick ? 1 : Overhead.PAIRS_FOR_A_VERDICT;
    String rounds = probe.get("rounds.100us");
    report.add(Overhead.measure(runner, rounds, pairs, quick ? 200 : 1500).judge(isCpu()));
  }
}
