package io.gpuspan.agent.context;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.Map;

/**
 * Reads a span through the methods that it has had since version 1.0. This class is defined anew
 * for each copy of the API, since the JIT compiler inlines only a handle that is a constant.
 */
final class SpanHandles implements SpanApi {
  private static final MethodHandle CURRENT = handle("current");
  private static final MethodHandle CONTEXT = handle("getSpanContext");
  private static final MethodHandle IS_VALID = handle("getSpanContext", "isValid");
  private static final MethodHandle IS_SAMPLED = handle("getSpanContext", "isSampled");
  private static final MethodHandle SPAN_ID = handle("getSpanContext", "getSpanId");
  private static final MethodHandle TRACE_ID = handle("getSpanContext", "getTraceId");
  private static final MethodHandle STATE = handle("getSpanContext", "getTraceState");
  private static final MethodHandle IS_EMPTY = handle("getSpanContext", "getTraceState", "isEmpty");
  private static final MethodHandle MEMBERS = handle("getSpanContext", "getTraceState", "asMap");

  @Override
  public boolean read(CurrentSpan into) throws Throwable {
    Object span = (Object) CURRENT.invokeExact();
    Object context = (Object) CONTEXT.invokeExact(span);
    if (!(boolean) IS_VALID.invokeExact(context)) {
      return false;
    }
    String traceId = (String) (Object) TRACE_ID.invokeExact(context);
    String spanId = (String) (Object) SPAN_ID.invokeExact(context);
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

  /** Finds the last of a chain of getters that starts at {@code Span}. */
  private static MethodHandle handle(String... getters) {
    try {
      Class<?> span = MethodHandles.classData(MethodHandles.lookup(), "_", Class.class);
      Method method = span.getMethod(getters[0]);
      for (int i = 1; i < getters.length; i++) {
        method = method.getReturnType().getMethod(getters[i]);
      }
      MethodHandle handle = MethodHandles.publicLookup().unreflect(method);
      return handle.asType(handle.type().erase());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
