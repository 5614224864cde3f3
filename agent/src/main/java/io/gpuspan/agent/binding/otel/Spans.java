package io.gpuspan.agent.binding.otel;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.SpanAdvice;
import io.gpuspan.agent.instrument.Binding;
import io.gpuspan.agent.instrument.Member;
import org.jspecify.annotations.Nullable;

/**
 * Advises what gives a span its name, parent, links and attributes, in each copy of the SDK. A span
 * that is not sampled is a {@code PropagatedSpan}, which drops them all, and leaves links to the
 * interface's default method.
 */
public final class Spans extends Binding {
  // Suffixes, so that they match relocated copies, and so that our own build leaves them alone.
  private static final String BUILDER = "opentelemetry/sdk/trace/SdkSpanBuilder";
  private static final String RECORDING = "opentelemetry/sdk/trace/SdkSpan";
  private static final String OLD_RECORDING = "opentelemetry/sdk/trace/RecordEventsReadableSpan";
  private static final String UNSAMPLED = "opentelemetry/api/trace/PropagatedSpan";
  private static final String INTERFACE = "opentelemetry/api/trace/Span";

  private final boolean needsAttributes;

  public Spans(boolean needsAttributes) {
    this.needsAttributes = needsAttributes;
  }

  @Override
  public boolean advises(String className) {
    return className.endsWith(BUILDER)
        || className.endsWith(RECORDING)
        || className.endsWith(OLD_RECORDING)
        || className.endsWith(UNSAMPLED)
        || className.endsWith(INTERFACE);
  }

  @Override
  public @Nullable Advice advise(Member method) {
    if (!method.isPublic() || method.isBridge()) {
      return null;
    }
    if (method.owner().endsWith(BUILDER)) {
      return method.name().equals("startSpan") ? SpanAdvice.START : null;
    }
    if (method.name().equals("addLink")) { // the shorter form calls this one
      return method.descriptor().contains("/Attributes;)") ? SpanAdvice.LINK : null;
    }
    if (method.owner().endsWith(INTERFACE)) {
      return null;
    }
    return switch (method.name()) {
      case "end" -> SpanAdvice.END;
      case "updateName" -> SpanAdvice.RENAME;
      case "setAttribute" -> needsAttributes ? SpanAdvice.SET : null;
      case "setAllAttributes" -> needsAttributes ? SpanAdvice.SET_ALL : null;
      default -> null;
    };
  }
}
