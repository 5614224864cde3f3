package io.gpuspan.agent.context;

import io.gpuspan.agent.account.Baggage;
import org.jspecify.annotations.Nullable;

/** One copy of Brave. A context is a {@code TraceContext}. */
interface BraveApi {
  /** By any class of the copy. Only they keep the value alive. */
  ClassValue<BraveApi> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected BraveApi computeValue(Class<?> type) {
          Class<?> context = Handles.beside(type, "brave.", "propagation.TraceContext");
          return type == context ? (BraveApi) Handles.define("BraveHandles", type) : get(context);
        }
      };

  /** Returns the {@code CurrentTraceContext} of a {@code Tracing}. */
  Object storageOf(Object tracing) throws Throwable;

  @Nullable Object current(Object storage) throws Throwable;

  /** Takes a {@code Span} or a {@code ScopedSpan}. */
  Object contextOf(Object span) throws Throwable;

  /** Returns 0 for a trace whose id has 64 bits. */
  long traceHigh(Object context) throws Throwable;

  long traceLow(Object context) throws Throwable;

  long spanId(Object context) throws Throwable;

  /** Returns 0 if the parent is in another process, or there is none. */
  long localParentId(Object context) throws Throwable;

  /** True unless the decision has gone against it. */
  boolean isSampled(Object context) throws Throwable;

  void readBaggage(Object context, Baggage into) throws Throwable;
}
