package io.gpuspan.tools.compare;

import static java.util.Objects.requireNonNullElse;

import io.gpuspan.model.Operation;
import io.gpuspan.tools.report.figures.SourceLine;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One call that one Java line makes, with the kernel that it launches. */
record Line(SourceLine site, String call, @Nullable String kernel) {
  private static final Pattern NUMBERING = Pattern.compile("\\$\\d+");

  /** The compiler numbers lambdas and anonymous classes in order, so a new one renames the rest. */
  String method() {
    return NUMBERING
        .matcher(String.valueOf(site.function() != null ? site.function() : site.file()))
        .replaceAll("\\$");
  }

  /** Some runtimes run a kernel inside its launch, and any makes a launch wait for a full queue. */
  static boolean mayWait(Operation call) {
    return call == Operation.SYNC || call == Operation.COPY || call == Operation.LAUNCH;
  }

  long number() {
    return requireNonNullElse(site.line(), 0L);
  }

  /** The line's own time, and that of the device work that it caused. */
  static final class Times {
    final Measure calls = new Measure();
    Measure onDevice = new Measure();

    Measure main() {
      return onDevice.totalNs() > calls.totalNs() || calls.count() == 0 ? onDevice : calls;
    }
  }
}
