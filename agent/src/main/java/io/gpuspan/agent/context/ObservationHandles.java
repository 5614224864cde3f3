package io.gpuspan.agent.context;

import io.gpuspan.agent.account.KnownSpans;
import io.gpuspan.agent.account.SpanFacts;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads one private field, an observation's convention. {@code SpringBootIT} fails if Micrometer
 * renames it. See {@link Handles}.
 */
final class ObservationHandles implements ObservationApi {
  private static final int ID_DIGITS = 16;

  private static final Class<?> CONTEXT = Handles.subject(MethodHandles.lookup());
  private static final Class<?> OBSERVATION = type("observation.SimpleObservation");
  private static final Class<?> RULES = type("observation.ObservationConvention");
  private static final Class<?> RECEIVER = type("observation.transport.ReceiverContext");
  private static final Class<?> SENDER = type("observation.transport.SenderContext");
  private static final Class<?> TRACING =
      type("tracing.handler.TracingObservationHandler$TracingContext");

  private static final MethodHandle CONTEXT_OF =
      Handles.method(type("observation.Observation"), "getContext");
  private static final MethodHandle CONVENTION = Handles.field(OBSERVATION, "convention");
  private static final MethodHandle GET = Handles.method(CONTEXT, "get", Object.class);
  private static final MethodHandle NAME = Handles.method(CONTEXT, "getName");
  private static final MethodHandle OWN_NAME = Handles.method(CONTEXT, "getContextualName");
  private static final MethodHandle TAGS = Handles.method(CONTEXT, "getAllKeyValues");
  private static final MethodHandle RULED_NAME =
      Handles.method(RULES, "getContextualName", CONTEXT);
  private static final MethodHandle LOW_TAGS =
      Handles.method(RULES, "getLowCardinalityKeyValues", CONTEXT);
  private static final MethodHandle HIGH_TAGS =
      Handles.method(RULES, "getHighCardinalityKeyValues", CONTEXT);
  private static final MethodHandle KEY = Handles.method(type("common.KeyValue"), "getKey");
  private static final MethodHandle VALUE = Handles.method(type("common.KeyValue"), "getValue");
  private static final MethodHandle SPAN = Handles.method(TRACING, "getSpan");
  private static final MethodHandle IDS = Handles.getter(TRACING, "getSpan", "context");
  private static final MethodHandle TRACE_ID =
      Handles.getter(TRACING, "getSpan", "context", "traceId");
  private static final MethodHandle SPAN_ID =
      Handles.getter(TRACING, "getSpan", "context", "spanId");
  private static final MethodHandle HYPHENATED =
      Handles.method(type("tracing.internal.SpanNameUtil"), "toLowerHyphen", String.class);

  @Override
  public Object contextOf(Object observation) throws Throwable {
    return (Object) CONTEXT_OF.invokeExact(observation);
  }

  @Override
  public @Nullable SpanFacts factsOf(Object context, KnownSpans spans) throws Throwable {
    Object tracing = (Object) GET.invokeExact(context, (Object) TRACING);
    Object span = tracing == null ? null : (Object) SPAN.invokeExact(tracing);
    Object ids = span == null ? null : (Object) IDS.invokeExact(span);
    long id = ids == null ? 0 : lowBits((Object) SPAN_ID.invokeExact(ids));
    return id == 0 ? null : spans.get(lowBits((Object) TRACE_ID.invokeExact(ids)), id);
  }

  /** Returns 0 for what is no id, as the tracer that does nothing gives. */
  private static long lowBits(@Nullable Object id) {
    try {
      return id instanceof String hex && hex.length() >= ID_DIGITS
          ? Long.parseUnsignedLong(hex, hex.length() - ID_DIGITS, hex.length(), 16)
          : 0;
    } catch (NumberFormatException ofAnotherTracer) {
      return 0;
    }
  }

  @Override
  public @Nullable String name(Object observation) throws Throwable {
    Object context = contextOf(observation);
    if (ask(RULED_NAME, observation) instanceof String ruled && !ruled.isBlank()) {
      return ruled;
    }
    return (Object) OWN_NAME.invokeExact(context) instanceof String own && !own.isBlank()
        ? own
        : (String) (Object) NAME.invokeExact(context);
  }

  @Override
  public String spanName(Object context, String name) throws Throwable {
    return RECEIVER.isInstance(context) || SENDER.isInstance(context)
        ? name
        : (String) (Object) HYPHENATED.invokeExact((Object) name);
  }

  @Override
  public Iterable<?> tags(Object context) throws Throwable {
    return (Iterable<?>) (Object) TAGS.invokeExact(context);
  }

  @Override
  public Iterable<?> conventionalTags(Object observation) throws Throwable {
    List<Object> all = new ArrayList<>();
    for (MethodHandle question : List.of(LOW_TAGS, HIGH_TAGS)) {
      if (ask(question, observation) instanceof Iterable<?> tags) {
        for (Object tag : tags) {
          all.add(tag);
        }
      }
    }
    return all;
  }

  /** Returns null if there is no convention, or if it needs what only the end will bring. */
  private @Nullable Object ask(MethodHandle question, Object observation) throws Throwable {
    Object convention = (Object) CONVENTION.invokeExact(observation);
    try {
      return convention == null
          ? null
          : (Object) question.invokeExact(convention, contextOf(observation));
    } catch (RuntimeException tooEarly) {
      return null;
    }
  }

  @Override
  public String key(Object tag) throws Throwable {
    return (String) (Object) KEY.invokeExact(tag);
  }

  @Override
  public String value(Object tag) throws Throwable {
    return (String) (Object) VALUE.invokeExact(tag);
  }

  private static Class<?> type(String name) {
    return Handles.beside(CONTEXT, "micrometer.", name);
  }
}
