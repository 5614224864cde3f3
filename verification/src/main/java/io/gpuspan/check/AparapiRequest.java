package io.gpuspan.check;

import com.aparapi.Kernel;
import com.aparapi.Range;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Context;

/** One sampled request, which sets Aparapi up, runs one kernel and releases everything. */
final class AparapiRequest {
  private static final int ITEMS = 1 << 22;

  private AparapiRequest() {}

  static final class Increment extends Kernel {
    final int[] values = new int[ITEMS];

    @Override
    public void run() {
      values[getGlobalId()]++;
    }
  }

  /** Returns the id of the request's span. */
  static String serve() {
    SpanContext request =
        SpanContext.create(
            "1".repeat(32), "2".repeat(16), TraceFlags.getSampled(), TraceState.getDefault());
    Runnable work =
        () -> {
          Increment kernel = new Increment();
          kernel.execute(Range.create(ITEMS, 256));
          kernel.dispose();
        };
    Context.root().with(io.opentelemetry.api.trace.Span.wrap(request)).wrap(work).run();
    return request.getSpanId();
  }
}
