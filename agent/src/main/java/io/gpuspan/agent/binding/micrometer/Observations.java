package io.gpuspan.agent.binding.micrometer;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.ObservationAdvice;
import io.gpuspan.agent.instrument.Binding;
import io.gpuspan.agent.instrument.Member;
import org.jspecify.annotations.Nullable;

/** Advises where an observation starts, and what changes the name or tags that it will end with. */
public final class Observations extends Binding {
  // Suffixes, so that they match relocated copies.
  private static final String OBSERVATION = "micrometer/observation/SimpleObservation";
  private static final String CONTEXT = "micrometer/observation/Observation$Context";

  /** That of Spring MVC, and that of WebFlux. */
  private static final String SPRING_REQUEST = "/observation/ServerRequestObservationContext";

  private final boolean needsTags;

  public Observations(boolean needsTags) {
    this.needsTags = needsTags;
  }

  @Override
  public boolean advises(String className) {
    return className.endsWith(OBSERVATION)
        || className.endsWith(CONTEXT)
        || className.endsWith(SPRING_REQUEST);
  }

  @Override
  public @Nullable Advice advise(Member method) {
    return switch (method.name()) {
      case "start" -> ObservationAdvice.START;
      case "setPathPattern" -> ObservationAdvice.ROUTE;
      case "setContextualName" -> ObservationAdvice.RENAME;
      case "addLowCardinalityKeyValue", "addHighCardinalityKeyValue" ->
          needsTags ? ObservationAdvice.TAG : null;
      default -> null;
    };
  }
}
