package io.gpuspan.e2e.rocm;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Context;

/** Requests whose trace and span ids are their number, so that a test knows them. */
final class Served {
  static final int SET_UP = 1000;
  static final int TEAR_DOWN = 1001;

  private Served() {}

  static String traceId(int request) {
    return "%032x".formatted(request);
  }

  static String spanId(int request) {
    return "%016x".formatted(request);
  }

  /** Each request copies a size of its own, which is large enough for the runtime to pin. */
  static int bytes(int request) {
    return (2 << 20) + request * 8192;
  }

  static void in(int request, Runnable work) {
    in(request, TraceFlags.getSampled(), work);
  }

  static void in(int request, TraceFlags flags, Runnable work) {
    SpanContext span =
        SpanContext.create(traceId(request), spanId(request), flags, TraceState.getDefault());
    Context.root().with(Span.wrap(span)).wrap(work).run();
  }
}
