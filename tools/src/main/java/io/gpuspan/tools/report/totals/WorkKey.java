package io.gpuspan.tools.report.totals;

import io.gpuspan.model.DeviceIdentity;
import io.gpuspan.model.Operation;
import io.gpuspan.model.profile.Work;
import io.gpuspan.tools.report.figures.SourceLine;
import io.gpuspan.tools.report.spans.ProcessKey;
import io.gpuspan.tools.report.spans.ReportSpan;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Commands that are alike, whoever they were for. The members are as in {@link Work}. */
public record WorkKey(
    ProcessKey process,
    Operation operation,
    String subject,
    @Nullable String api,
    DeviceIdentity device,
    @Nullable SourceLine site,
    @Nullable String call) {

  static WorkKey of(ProcessKey process, Work work) {
    return new WorkKey(
        process,
        work.operation(),
        subject(work.subject()),
        work.api(),
        work.device(),
        SourceLine.of(work.site()),
        work.call());
  }

  public static String subject(@Nullable String name) {
    return ReportSpan.clip(Objects.requireNonNullElse(name, "unknown"));
  }

  WorkKey at(@Nullable SourceLine line, @Nullable String itsCall) {
    return new WorkKey(process, operation, subject, api, device, line, itsCall);
  }

  public boolean isLaunch() {
    return operation == Operation.LAUNCH;
  }

  boolean isLaunchOrCopy() {
    return isLaunch() || isCopy();
  }

  public boolean isCopy() {
    return operation == Operation.COPY;
  }
}
