package io.gpuspan.agent.context;

import io.gpuspan.agent.account.KnownSpans;
import io.gpuspan.agent.account.SpanFacts;
import io.gpuspan.model.Notices;
import io.gpuspan.model.profile.Requester;
import org.jspecify.annotations.Nullable;

/** One copy of Micrometer's observations. A context is an {@code Observation.Context}. */
interface ObservationApi {
  /** By the class of an observation or a context. The value is null if it can have no span. */
  ClassValue<@Nullable ObservationApi> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected @Nullable ObservationApi computeValue(Class<?> type) {
          if (type.getName().endsWith("micrometer.observation.SimpleObservation")) {
            return get(Handles.beside(type, "micrometer.", "observation.Observation$Context"));
          }
          if (!type.getName().endsWith("micrometer.observation.Observation$Context")) {
            return type == Object.class ? null : get(type.getSuperclass());
          }
          try {
            Handles.beside(type, "micrometer.", "tracing.Span");
          } catch (IllegalStateException onlyMetrics) {
            return null;
          }
          try {
            return (ObservationApi) Handles.define("ObservationHandles", type);
          } catch (IllegalStateException e) {
            Notices.once(
                "observations",
                "cannot read the names of Micrometer's observations ("
                    + e.getMessage()
                    + "); their GPU work may count as "
                    + Requester.UNNAMED);
            return null;
          }
        }
      };

  Object contextOf(Object observation) throws Throwable;

  /** Finds the span that Micrometer Tracing has started for it, if any. */
  @Nullable SpanFacts factsOf(Object context, KnownSpans spans) throws Throwable;

  /** Returns the name that the observation would have, were it to stop now. */
  @Nullable String name(Object observation) throws Throwable;

  /** Returns what the span of an observation with this name is called. */
  String spanName(Object context, String name) throws Throwable;

  /** Returns the {@code KeyValue}s that it has been given. */
  Iterable<?> tags(Object context) throws Throwable;

  /** Returns those that the observation's convention would give it now. */
  Iterable<?> conventionalTags(Object observation) throws Throwable;

  String key(Object tag) throws Throwable;

  String value(Object tag) throws Throwable;
}
