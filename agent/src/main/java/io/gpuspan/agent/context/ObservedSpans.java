package io.gpuspan.agent.context;

import io.gpuspan.agent.account.Requesters;
import io.gpuspan.agent.account.SpanFacts;
import java.lang.ref.WeakReference;

/**
 * Gives a span's {@link SpanFacts} the name and tags of its observation. Micrometer gives them to
 * the span itself only as it stops, when the work has been counted.
 */
public final class ObservedSpans {
  private ObservedSpans() {}

  public static void start(Requesters requesters, Object observation) throws Throwable {
    ObservationApi api = ObservationApi.OF_CLASS.get(observation.getClass());
    SpanFacts facts =
        api == null ? null : api.factsOf(api.contextOf(observation), requesters.spans);
    if (api == null || facts == null) {
      return;
    }
    if (facts.isRequest()) {
      facts.observation = new WeakReference<>(observation);
      name(api, facts, observation);
    }
    if (!requesters.keys().isEmpty()) {
      tag(requesters, api, facts, api.tags(api.contextOf(observation)));
    }
  }

  /** Takes the context of a request that has found its route, by which a convention names it. */
  public static void route(Requesters requesters, Object context) throws Throwable {
    ObservationApi api = ObservationApi.OF_CLASS.get(context.getClass());
    SpanFacts facts = api == null ? null : api.factsOf(context, requesters.spans);
    WeakReference<Object> known = facts == null ? null : facts.observation;
    Object observation = known == null ? null : known.get();
    if (api == null || facts == null || observation == null) {
      return;
    }
    name(api, facts, observation);
    if (!requesters.keys().isEmpty()) {
      tag(requesters, api, facts, api.conventionalTags(observation));
    }
  }

  public static void rename(Requesters requesters, Object context, String name) throws Throwable {
    ObservationApi api = ObservationApi.OF_CLASS.get(context.getClass());
    SpanFacts facts = api == null ? null : api.factsOf(context, requesters.spans);
    if (api != null && facts != null && facts.isRequest() && !name.isBlank()) {
      facts.rename(api.spanName(context, name));
    }
  }

  public static void tag(Requesters requesters, Object context, Object tag) throws Throwable {
    ObservationApi api = ObservationApi.OF_CLASS.get(context.getClass());
    if (api != null && requesters.keys().contains(api.key(tag))) {
      SpanFacts facts = api.factsOf(context, requesters.spans);
      if (facts != null) {
        requesters.setAttribute(facts, api.key(tag), api.value(tag));
      }
    }
  }

  private static void tag(
      Requesters requesters, ObservationApi api, SpanFacts facts, Iterable<?> tags)
      throws Throwable {
    for (Object tag : tags) {
      requesters.setAttribute(facts, api.key(tag), api.value(tag));
    }
  }

  private static void name(ObservationApi api, SpanFacts facts, Object observation)
      throws Throwable {
    String name = api.name(observation);
    if (name != null) {
      facts.rename(api.spanName(api.contextOf(observation), name));
    }
  }
}
