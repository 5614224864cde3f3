package io.gpuspan.agent.context;

import io.gpuspan.agent.account.RequestEnds;
import io.gpuspan.hooks.record.FollowedSpan.End;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads a recording span's private fields, since the public way copies the whole span. {@code
 * RequestRecordsIT} fails if an SDK renames one. See {@link Handles}.
 */
final class SdkEndHandles implements RequestEnds.Tracer {
  private static final Class<?> SPAN = Handles.subject(MethodHandles.lookup());
  private static final SpanApi SPANS = SpanApi.OF_CLASS.get(SPAN);
  private static final Class<?> STATUS_DATA = Handles.beside(SPAN, "sdk.trace.data.StatusData");

  private static final MethodHandle NAME = Handles.field(SPAN, "name");
  private static final MethodHandle KIND = Handles.field(SPAN, "kind");
  private static final MethodHandle PARENT = Handles.field(SPAN, "parentSpanContext");
  private static final MethodHandle START = Handles.field(SPAN, "startEpochNanos");
  private static final MethodHandle END = Handles.field(SPAN, "endEpochNanos");
  private static final MethodHandle STATUS = Handles.field(SPAN, "status");
  private static final MethodHandle CLOCK = Handles.field(SPAN, "clock");

  private static final MethodHandle IS_SAMPLED =
      Handles.getter(SPAN, "getSpanContext", "isSampled");
  private static final MethodHandle IS_VALID = Handles.getter(SPAN, "getSpanContext", "isValid");
  private static final MethodHandle CODE = Handles.method(STATUS_DATA, "getStatusCode");
  private static final MethodHandle DESCRIPTION = Handles.method(STATUS_DATA, "getDescription");
  private static final MethodHandle NOW = clockReader();

  @Override
  public @Nullable End endOf(Object span) throws Throwable {
    if (!(boolean) IS_SAMPLED.invokeExact(SPANS.contextOf(span))) {
      return null;
    }
    Object parent = (Object) PARENT.invokeExact(span);
    return new End(
        (boolean) IS_VALID.invokeExact(parent)
            ? HexFormat.fromHexDigitsToLong(SPANS.spanId(parent))
            : 0,
        (String) (Object) NAME.invokeExact(span),
        ((Enum<?>) (Object) KIND.invokeExact(span)).name(),
        (long) START.invokeExact(span),
        (long) END.invokeExact(span),
        failure((Object) STATUS.invokeExact(span)));
  }

  private static @Nullable String failure(@Nullable Object status) throws Throwable {
    return status != null && ((Enum<?>) (Object) CODE.invokeExact(status)).name().equals("ERROR")
        ? Objects.toString((Object) DESCRIPTION.invokeExact(status), "")
        : null;
  }

  @Override
  public long now(Object span) throws Throwable {
    return (long) NOW.invokeExact((Object) CLOCK.invokeExact(span));
  }

  private static MethodHandle clockReader() {
    try {
      Method now = SPAN.getDeclaredField("clock").getType().getDeclaredMethod("now");
      now.setAccessible(true);
      MethodHandle handle = MethodHandles.lookup().unreflect(now);
      return handle.asType(handle.type().erase());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
