package io.gpuspan.tools.doctor;

import io.gpuspan.exporter.otlp.Destination;
import io.gpuspan.exporter.otlp.ExportFailure;
import io.gpuspan.exporter.otlp.SpanRequest;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs the checks, and prints each group as soon as it is known. */
public final class Doctor {
  private final PrintStream out;
  private final List<String> traced = new ArrayList<>();
  private long failures;

  public Doctor(PrintStream out) {
    this.out = out;
  }

  /** The child JVM's side of a trial. */
  public static void probe(String api, Path findings) {
    System.setProperty("gpuspan.jna.platform.library.path", ""); // look only where dlopen does
    ProbedApi.valueOf(api.toUpperCase(Locale.ROOT)).probe(new CheckFile(findings)).run();
  }

  /**
   * Returns whether some API can be traced and nothing failed.
   *
   * @param limit for each child JVM
   */
  public boolean examine(Path jar, @Nullable String endpoint, Duration limit)
      throws IOException, InterruptedException {
    Check java = java();
    print("This machine", List.of(java));
    boolean linux = System.getProperty("os.name").equals("Linux");
    if (linux) {
      print(DeviceNodes.check());
      if (java.verdict() == Check.Verdict.OK) {
        tryEachApi(jar, limit);
        print("Other APIs", List.of(Check.none("not traced", "Vulkan, OpenGL and Level Zero", "")));
      }
    } else {
      String fact = "the api, device and driver layers need Linux";
      print(List.of(Check.warn("native library", fact, "The java layer works alone here.")));
    }
    if (endpoint != null) {
      print("Export", List.of(endpoint(endpoint)));
    }
    out.println();
    if (linux) {
      out.println(
          traced.isEmpty()
              ? "No GPU work can be fully traced here."
              : "gpuspan can trace " + String.join(" and ", traced) + " here.");
    }
    if (failures > 0) {
      out.println(failures + (failures == 1 ? " check" : " checks") + " failed.");
    }
    return failures == 0 && (!linux || !traced.isEmpty());
  }

  private void tryEachApi(Path jar, Duration limit) throws IOException, InterruptedException {
    Optional<Path> temporary = Workspace.findParent();
    if (temporary.isEmpty()) {
      String fact = "cannot write to " + Workspace.agentsFolder();
      print(List.of(Check.fail("temp folder", fact, "Name another with -Dgpuspan.tmpdir=FOLDER.")));
      return;
    }
    for (ProbedApi api : ProbedApi.values()) {
      ProbeRun trial;
      try (Workspace workspace = new Workspace(temporary.get())) {
        trial = ProbeRun.run(api, "sample=all", jar, limit, workspace);
      }
      if (api == ProbedApi.OPENCL) {
        print(List.of(LayerChecks.nativeLibrary(trial)));
      }
      long failuresBefore = failures;
      print(api.title(), trial.checks());
      print(LayerChecks.of(trial));
      if (api == ProbedApi.CUDA && trial.ranKernel()) {
        try (Workspace workspace = new Workspace(temporary.get())) {
          print(LayerChecks.cupti(ProbeRun.run(api, "cupti=true", jar, limit, workspace)));
        }
      }
      if (trial.ranKernel() && failures == failuresBefore) {
        traced.add(api.title());
      }
    }
  }

  /** A JVM that is too old, or that lacks java.instrument, never gets this far. */
  private static Check java() {
    if (ModuleLayer.boot().findModule("java.logging").isEmpty()) {
      return Check.fail("Java", "this runtime lacks java.logging", "Add it to jlink's modules.");
    }
    String system = System.getProperty("os.name") + " " + System.getProperty("os.arch");
    return Check.ok(
        "Java", System.getProperty("java.vm.name") + " " + Runtime.version() + ", " + system);
  }

  /** An export of no spans tests the address, protocol and credentials, and leaves no trace. */
  private static Check endpoint(String endpoint) {
    Destination receiver = Destination.receiver(Destination.Signal.TRACES, endpoint);
    ExportFailure failure = receiver.export(new SpanRequest());
    if (failure == null) {
      return Check.ok("endpoint", "can " + receiver.action());
    }
    String advice =
        failure.message().matches("HTTP 40[13]|gRPC (UNAUTHENTICATED|PERMISSION_DENIED)")
            ? "Give the receiver's credentials in OTEL_EXPORTER_OTLP_HEADERS."
            : "OTLP/HTTP is usually on port 4318. For 4317, set OTEL_EXPORTER_OTLP_PROTOCOL=grpc.";
    return Check.fail("endpoint", "cannot " + receiver.action() + ": " + failure.message(), advice);
  }

  private void print(String heading, List<Check> checks) {
    out.println(heading);
    print(checks);
  }

  private void print(List<Check> checks) {
    checks.forEach(check -> out.print(check.format()));
    failures += checks.stream().filter(check -> check.verdict() == Check.Verdict.FAIL).count();
  }
}
