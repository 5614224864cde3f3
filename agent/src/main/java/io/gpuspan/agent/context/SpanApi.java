package io.gpuspan.agent.context;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One copy of OpenTelemetry's {@code Span}, through the methods it has had since version 1.0. */
final class SpanApi {
  private static final ClassValue<SpanApi> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected SpanApi computeValue(Class<?> span) {
          try {
            return new SpanApi(span);
          } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("unknown OpenTelemetry API: " + e, e);
          }
        }
      };

  /** Whether the context changes only where {@code binding.otel} sees it. */
  final boolean hasDefaultStorage;

  private final MethodHandle current;
  private final MethodHandle context;
  private final MethodHandle valid;
  private final MethodHandle spanId;
  private final MethodHandle traceId;
  private final MethodHandle sampled;
  private final MethodHandle state;
  private final MethodHandle stateIsEmpty;
  private final MethodHandle stateForEach;

  private SpanApi(Class<?> span) throws ReflectiveOperationException {
    Method getSpanContext = span.getMethod("getSpanContext");
    Class<?> spanContext = getSpanContext.getReturnType();
    String name = span.getName().replace("api.trace.Span", "context.ContextStorage");
    Class<?> storage = Class.forName(name, false, span.getClassLoader());
    hasDefaultStorage =
        storage.getMethod("get").invoke(null) == storage.getMethod("defaultStorage").invoke(null);
    current = erased(span.getMethod("current"));
    context = erased(getSpanContext);
    valid = erased(spanContext.getMethod("isValid"));
    spanId = erased(spanContext.getMethod("getSpanId"));
    traceId = erased(spanContext.getMethod("getTraceId"));
    sampled = erased(spanContext.getMethod("isSampled"));
    Method getTraceState = spanContext.getMethod("getTraceState");
    state = erased(getTraceState);
    stateIsEmpty = erased(getTraceState.getReturnType().getMethod("isEmpty"));
    stateForEach = erased(getTraceState.getReturnType().getMethod("forEach", BiConsumer.class));
  }

  static SpanApi of(Class<?> span) {
    return OF_CLASS.get(span);
  }

  Object current() throws Throwable {
    return (Object) current.invokeExact();
  }

  Object context(Object span) throws Throwable {
    return (Object) context.invokeExact(span);
  }

  boolean isValid(Object spanContext) throws Throwable {
    return (boolean) valid.invokeExact(spanContext);
  }

  String spanId(Object spanContext) throws Throwable {
    return (String) (Object) spanId.invokeExact(spanContext);
  }

  String traceId(Object spanContext) throws Throwable {
    return (String) (Object) traceId.invokeExact(spanContext);
  }

  boolean isSampled(Object spanContext) throws Throwable {
    return (boolean) sampled.invokeExact(spanContext);
  }

  /** Returns its {@code TraceState}, or null if that is empty. */
  @Nullable Object state(Object spanContext) throws Throwable {
    Object found = (Object) state.invokeExact(spanContext);
    return (boolean) stateIsEmpty.invokeExact(found) ? null : found;
  }

  /** Returns a state as W3C's header has it. */
  String textOf(@Nullable Object traceState) throws Throwable {
    if (traceState == null) {
      return "";
    }
    StringBuilder text = new StringBuilder();
    BiConsumer<String, String> member =
        new BiConsumer<>() {
          @Override
          public void accept(String key, String value) {
            text.append(text.isEmpty() ? "" : ",").append(key).append('=').append(value);
          }
        };
    stateForEach.invokeExact(traceState, (Object) member);
    return text.toString();
  }

  private static MethodHandle erased(Method method) throws IllegalAccessException {
    MethodHandle handle = MethodHandles.publicLookup().unreflect(method);
    return handle.asType(handle.type().erase());
  }
}
