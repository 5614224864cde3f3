package io.gpuspan.agent.context;

/** One copy of OpenTelemetry's API. */
interface SpanApi {
  /**
   * By the copy's class {@code Span}, or one that implements it. Only they keep the value alive.
   */
  ClassValue<SpanApi> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected SpanApi computeValue(Class<?> type) {
          if (type.isInterface()) {
            return (SpanApi) Handles.define("SpanHandles", type);
          }
          try {
            // The official agent relocates its API, but not its SDK.
            Class<?> context = type.getMethod("getSpanContext").getReturnType();
            return get(Handles.beside(context, "api.trace.Span"));
          } catch (NoSuchMethodException e) {
            throw new IllegalStateException(e);
          }
        }
      };

  /** Passes on the thread's current span, or returns false if this copy knows of none. */
  boolean read(CurrentSpan into) throws Throwable;

  /** Returns a span's {@code SpanContext}, which the next two take. */
  Object contextOf(Object span) throws Throwable;

  String traceId(Object context) throws Throwable;

  String spanId(Object context) throws Throwable;

  KeysApi keys();
}
