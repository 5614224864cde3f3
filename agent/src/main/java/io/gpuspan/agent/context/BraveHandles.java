package io.gpuspan.agent.context;

import io.gpuspan.agent.account.Baggage;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** Uses only public methods that Brave has had since version 5.11. See {@link Handles}. */
final class BraveHandles implements BraveApi {
  private static final Class<?> CONTEXT = Handles.subject(MethodHandles.lookup());
  private static final Class<?> SCOPED = type("ScopedSpan");
  private static final Class<?> FIELD = type("baggage.BaggageField");
  private static final MethodHandle STORAGE =
      Handles.method(type("Tracing"), "currentTraceContext");
  private static final MethodHandle CURRENT =
      Handles.method(type("propagation.CurrentTraceContext"), "get");
  private static final MethodHandle OF_SPAN = Handles.method(type("Span"), "context");
  private static final MethodHandle OF_SCOPED = Handles.method(SCOPED, "context");
  private static final MethodHandle TRACE_HIGH = Handles.method(CONTEXT, "traceIdHigh");
  private static final MethodHandle TRACE_LOW = Handles.method(CONTEXT, "traceId");
  private static final MethodHandle SPAN_ID = Handles.method(CONTEXT, "spanId");
  private static final MethodHandle PARENT_ID = Handles.method(CONTEXT, "parentIdAsLong");
  private static final MethodHandle IS_LOCAL_ROOT = Handles.method(CONTEXT, "isLocalRoot");
  private static final MethodHandle SAMPLED = Handles.method(CONTEXT, "sampled");
  private static final MethodHandle NEW_FIELD = Handles.method(FIELD, "create", String.class);
  private static final MethodHandle VALUE = Handles.method(FIELD, "getValue", CONTEXT);

  /** One for each key of {@code by}. */
  private volatile Object @Nullable [] fields;

  @Override
  public Object storageOf(Object tracing) throws Throwable {
    return (Object) STORAGE.invokeExact(tracing);
  }

  @Override
  public @Nullable Object current(Object storage) throws Throwable {
    return (Object) CURRENT.invokeExact(storage);
  }

  @Override
  public Object contextOf(Object span) throws Throwable {
    return SCOPED.isInstance(span)
        ? (Object) OF_SCOPED.invokeExact(span)
        : (Object) OF_SPAN.invokeExact(span);
  }

  @Override
  public long traceHigh(Object context) throws Throwable {
    return (long) TRACE_HIGH.invokeExact(context);
  }

  @Override
  public long traceLow(Object context) throws Throwable {
    return (long) TRACE_LOW.invokeExact(context);
  }

  @Override
  public long spanId(Object context) throws Throwable {
    return (long) SPAN_ID.invokeExact(context);
  }

  @Override
  public long localParentId(Object context) throws Throwable {
    return (boolean) IS_LOCAL_ROOT.invokeExact(context) ? 0 : (long) PARENT_ID.invokeExact(context);
  }

  @Override
  public boolean isSampled(Object context) throws Throwable {
    return !Boolean.FALSE.equals((Object) SAMPLED.invokeExact(context));
  }

  @Override
  public void readBaggage(Object context, Baggage into) throws Throwable {
    Object[] known = fields;
    if (known == null) {
      known = new Object[into.keys.size()];
      for (int key = 0; key < known.length; key++) {
        known[key] = (Object) NEW_FIELD.invokeExact((Object) into.keys.get(key));
      }
      fields = known;
    }
    for (int key = 0; key < known.length; key++) {
      into.set(key, (String) (Object) VALUE.invokeExact(known[key], context));
    }
  }

  private static Class<?> type(String name) {
    return Handles.beside(CONTEXT, "brave.", name);
  }
}
