package io.gpuspan.agent.binding.tracing;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.instrument.Binding;
import io.gpuspan.agent.instrument.Member;
import org.jspecify.annotations.Nullable;

/**
 * Advises where an application names its service: in a tracer, or in Spring Boot's settings, which
 * are read before any bean can use the GPU.
 */
public final class ServiceNames extends Binding {
  // Suffixes, so that they match relocated copies, and so that our own build leaves them alone.
  private static final String OTEL = "opentelemetry/sdk/trace/SdkTracerProviderBuilder";
  private static final String BRAVE = "brave/Tracing$Builder";
  private static final String SPRING = "springframework/boot/SpringApplication";

  @Override
  public boolean advises(String className) {
    return className.endsWith(OTEL) || className.endsWith(BRAVE) || className.endsWith(SPRING);
  }

  @Override
  public @Nullable Advice advise(Member method) {
    return switch (method.name()) {
      case "build" -> method.owner().endsWith(OTEL) ? ServiceAdvice.OTEL : null;
      case "localServiceName" -> ServiceAdvice.BRAVE;
      case "prepareEnvironment" -> ServiceAdvice.SPRING;
      default -> null;
    };
  }
}
