package io.gpuspan.tools.report.spans;

import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Names the kernel that a copy serves: that of the Java call which made the copy, as with Aparapi,
 * or else the only kernel in the copy's trace. An upload precedes its kernel, so copies are held
 * back for a while.
 */
public final class CopyKernelMatcher {
  private static final int MAX_HELD = 1_000;
  private static final int MAX_TRACES = 1_000;

  private final Consumer<ReportSpan> next;
  private final Deque<Held> held = new ArrayDeque<>();
  private final Map<String, Launched> traces =
      new LinkedHashMap<>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, Launched> eldest) {
          return size() > MAX_TRACES;
        }
      };

  private record Held(ReportSpan copy, Launched inTrace) {}

  private static final class Launched {
    @Nullable String kernel;
    boolean several;
  }

  public CopyKernelMatcher(Consumer<ReportSpan> next) {
    this.next = next;
  }

  public void accept(ReportSpan span) {
    if (span.is(Layer.DEVICE, Operation.COPY)) {
      held.add(new Held(span, launchedIn(span.traceId)));
      if (held.size() > MAX_HELD) {
        releaseOldest();
      }
      return;
    }
    if (span.is(Layer.DEVICE, Operation.LAUNCH)) {
      Launched launched = launchedIn(span.traceId);
      launched.several |= launched.kernel != null && !launched.kernel.equals(span.kernel);
      launched.kernel = span.kernel;
    }
    next.accept(span);
  }

  public void finish() {
    while (!held.isEmpty()) {
      releaseOldest();
    }
  }

  private Launched launchedIn(String traceId) {
    return traces.computeIfAbsent(traceId, unseen -> new Launched());
  }

  private void releaseOldest() {
    Held oldest = held.remove();
    ReportSpan copy = oldest.copy();
    copy.kernel = copy.origin.kernel();
    if (copy.kernel == null && !oldest.inTrace().several) {
      copy.kernel = oldest.inTrace().kernel;
    }
    next.accept(copy);
  }
}
