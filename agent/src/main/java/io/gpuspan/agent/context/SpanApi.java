package io.gpuspan.agent.context;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;

/** One copy of OpenTelemetry's API. */
interface SpanApi {
  /** By the copy's class {@code Span}, which alone keeps the value alive. */
  ClassValue<SpanApi> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected SpanApi computeValue(Class<?> span) {
          try (InputStream in = SpanApi.class.getResourceAsStream("SpanHandles.class")) {
            return (SpanApi)
                MethodHandles.lookup()
                    .defineHiddenClassWithClassData(in.readAllBytes(), span, true)
                    .lookupClass()
                    .getDeclaredConstructor()
                    .newInstance();
          } catch (IOException | ReflectiveOperationException | ExceptionInInitializerError e) {
            throw new IllegalStateException("unknown OpenTelemetry API: " + e.getCause(), e);
          }
        }
      };

  /** Passes on the thread's current span, or returns false if this copy knows of none. */
  boolean read(CurrentSpan into) throws Throwable;
}
