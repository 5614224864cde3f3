package io.gpuspan.agent.context;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a span through the methods that it has had since version 1.0. See {@link Handles}. */
final class SpanHandles implements SpanApi {
  private static final Class<?> SPAN = Handles.subject(MethodHandles.lookup());
  private static final MethodHandle CURRENT = handle("current");
  private static final MethodHandle CONTEXT = handle("getSpanContext");
  private static final MethodHandle IS_VALID = handle("getSpanContext", "isValid");
  private static final MethodHandle IS_SAMPLED = handle("getSpanContext", "isSampled");
  private static final MethodHandle SPAN_ID = handle("getSpanContext", "getSpanId");
  private static final MethodHandle TRACE_ID = handle("getSpanContext", "getTraceId");
  private static final MethodHandle STATE = handle("getSpanContext", "getTraceState");
  private static final MethodHandle IS_EMPTY = handle("getSpanContext", "getTraceState", "isEmpty");
  private static final MethodHandle MEMBERS = handle("getSpanContext", "getTraceState", "asMap");

  private @Nullable KeysApi keys;

  @Override
  public boolean read(CurrentSpan into) throws Throwable {
    Object span = (Object) CURRENT.invokeExact();
    Object context = contextOf(span);
    if (!(boolean) IS_VALID.invokeExact(context)) {
      return false;
    }
    String traceId = traceId(context);
    String spanId = spanId(context);
    int links = SpanLinks.count(span);
    if (!into.is(traceId, spanId, links)) {
      into.set(traceId, spanId, (boolean) IS_SAMPLED.invokeExact(context), span, links);
      Object state = (Object) STATE.invokeExact(context);
      if (!(boolean) IS_EMPTY.invokeExact(state)) {
        into.setState(state, (Map<?, ?>) (Object) MEMBERS.invokeExact(state));
      }
    }
    return true;
  }

  @Override
  public Object contextOf(Object span) throws Throwable {
    return (Object) CONTEXT.invokeExact(span);
  }

  @Override
  public String traceId(Object context) throws Throwable {
    return (String) (Object) TRACE_ID.invokeExact(context);
  }

  @Override
  public String spanId(Object context) throws Throwable {
    return (String) (Object) SPAN_ID.invokeExact(context);
  }

  @Override
  public KeysApi keys() {
    KeysApi known = keys;
    if (known == null) {
      keys = known = (KeysApi) Handles.define("KeysHandles", SPAN);
    }
    return known;
  }

  private static MethodHandle handle(String... getters) {
    return Handles.getter(SPAN, getters);
  }
}
