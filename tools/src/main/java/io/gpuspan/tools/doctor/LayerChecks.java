package io.gpuspan.tools.doctor;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Event;
import io.gpuspan.model.Layer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Judges each layer by the spans that a trial's kernel left. */
final class LayerChecks {
  private static final String NATIVE_FAILURE = "tracing the Java layer only: ";
  private static final String REPORT = "Please report this to gpuspan, with this output.";
  private static final AttributeKey<String> ICD = AttributeKey.stringKey("gpu.driver.library");

  private LayerChecks() {}

  /** Whether the agent in the child could load its library, by the agent's own account. */
  static Check nativeLibrary(ProbeRun trial) {
    String subject = "native library";
    Optional<String> failure =
        trial.notices().stream().filter(notice -> notice.startsWith(NATIVE_FAILURE)).findFirst();
    if (failure.isPresent()) {
      String reason = failure.get().substring(NATIVE_FAILURE.length());
      return Check.fail(subject, reason, "Until then only the java layer works.");
    }
    for (String notice : trial.notices()) {
      if (notice.startsWith("could not start") || notice.startsWith("tracing has stopped")) {
        return Check.fail(subject, notice, REPORT);
      }
    }
    boolean started =
        trial.checks().stream().anyMatch(check -> check.verdict() != Check.Verdict.FAIL);
    return started
        ? Check.ok(subject, "loads")
        : Check.warn(subject, "unknown, because the test run failed", "");
  }

  /** For a trial with {@code cupti=true}. CUDA is traced without CUPTI too. */
  static List<Check> cupti(ProbeRun trial) {
    if (!trial.notices().isEmpty()) {
      return List.of(Check.none("CUPTI", trial.notices().get(0), ""));
    }
    return trial.ranKernel()
        ? trial.checks().stream().filter(check -> check.subject().equals("CUPTI")).toList()
        : List.of(Check.warn("CUPTI", "the kernel did not run with cupti=true", ""));
  }

  static List<Check> of(ProbeRun trial) {
    if (!trial.ranKernel()) {
      return List.of();
    }
    List<Check> checks = new ArrayList<>();
    trial.notices().stream()
        .filter(notice -> !notice.startsWith(NATIVE_FAILURE))
        .forEach(notice -> checks.add(Check.warn("agent", notice, "")));
    String advice = trial.notices().isEmpty() ? REPORT : "See the warning or failure above.";
    for (Layer layer : List.of(Layer.JAVA, Layer.API, Layer.DEVICE, Layer.DRIVER)) {
      checks.add(check(trial, layer, advice));
    }
    return checks;
  }

  private static Check check(ProbeRun trial, Layer layer, String advice) {
    String subject = layer.label() + " layer";
    // That an ICD was loaded has a driver span, but shows nothing about calls to a driver.
    List<Event> events =
        trial.events().stream()
            .filter(event -> event.layer() == layer && event.attributes().get(ICD) == null)
            .toList();
    if (events.isEmpty()) {
      // Only ROCm is sure to use a driver whose calls are traced.
      return layer == Layer.DRIVER && trial.api() != ProbedApi.HIP
          ? Check.none(subject, "this device made no calls to a GPU driver", "")
          : Check.fail(subject, "no spans", advice);
    }
    String count = events.size() + (events.size() == 1 ? " span" : " spans");
    return Check.ok(subject, count);
  }
}
