package io.gpuspan.agent.context;

import io.gpuspan.agent.account.RequestEnds;
import io.gpuspan.hooks.record.FollowedSpan.End;
import io.gpuspan.model.Notices;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the spans that end in any copy of OpenTelemetry's SDK, or of Brave. */
final class SpanEnds implements RequestEnds.Tracer {
  static final SpanEnds OF_ANY_TRACER = new SpanEnds();

  /** By the span's class. The value is null if that has no times, or they cannot be read. */
  private static final ClassValue<RequestEnds.@Nullable Tracer> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected RequestEnds.@Nullable Tracer computeValue(Class<?> type) {
          String name = type.getName();
          if (name.endsWith(".PropagatedSpan") || name.contains("brave.Noop")) {
            return null;
          }
          try {
            return (RequestEnds.Tracer)
                Handles.define(
                    name.contains("brave.Real") ? "BraveEndHandles" : "SdkEndHandles", type);
          } catch (IllegalStateException e) {
            Notices.once(
                "span ends",
                "cannot read the times of the application's spans ("
                    + e.getMessage()
                    + "); the file gets no requests");
            return null;
          }
        }
      };

  private SpanEnds() {}

  @Override
  public @Nullable End endOf(Object span) throws Throwable {
    RequestEnds.Tracer tracer = OF_CLASS.get(span.getClass());
    return tracer == null ? null : tracer.endOf(span);
  }

  @Override
  public long now(Object span) throws Throwable {
    return Objects.requireNonNull(OF_CLASS.get(span.getClass())).now(span);
  }
}
