package io.gpuspan.agent.context;

import io.gpuspan.agent.account.RequestEnds;
import io.gpuspan.hooks.record.FollowedSpan.End;
import io.gpuspan.model.profile.Requester;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads Brave's {@code RealSpan} or {@code RealScopedSpan}. See {@link Handles}. */
final class BraveEndHandles implements RequestEnds.Tracer {
  private static final long MICROSECOND_NS = 1000;

  private static final Class<?> SPAN = Handles.subject(MethodHandles.lookup());
  private static final Class<?> DATA = typeOf("state");

  private static final MethodHandle CONTEXT = Handles.field(SPAN, "context");
  private static final MethodHandle STATE = Handles.field(SPAN, "state");
  private static final MethodHandle CLOCK = Handles.field(SPAN, "clock");

  private static final MethodHandle SAMPLED = Handles.method(typeOf("context"), "sampled");
  private static final MethodHandle PARENT = Handles.method(typeOf("context"), "parentIdAsLong");
  private static final MethodHandle NAME = Handles.method(DATA, "name");
  private static final MethodHandle KIND = Handles.method(DATA, "kind");
  private static final MethodHandle START = Handles.method(DATA, "startTimestamp");
  private static final MethodHandle END = Handles.method(DATA, "finishTimestamp");
  private static final MethodHandle ERROR = Handles.method(DATA, "error");
  private static final MethodHandle TAG = Handles.method(DATA, "tag", String.class);
  private static final MethodHandle NOW =
      Handles.method(typeOf("clock"), "currentTimeMicroseconds");

  /** A span that was never started, or was flushed or abandoned, lacks one of its times. */
  @Override
  public @Nullable End endOf(Object span) throws Throwable {
    Object context = (Object) CONTEXT.invokeExact(span);
    Object state = (Object) STATE.invokeExact(span);
    long start = (long) START.invokeExact(state);
    long end = (long) END.invokeExact(state);
    if (start == 0 || end == 0 || !Boolean.TRUE.equals((Object) SAMPLED.invokeExact(context))) {
      return null;
    }
    return new End(
        (long) PARENT.invokeExact(context),
        Objects.toString((Object) NAME.invokeExact(state), Requester.UNNAMED),
        Objects.toString((Object) KIND.invokeExact(state), "INTERNAL"),
        start * MICROSECOND_NS,
        end * MICROSECOND_NS,
        failure(state));
  }

  /** As Brave's reporters do: the tag, or else the exception's message or name. */
  private static @Nullable String failure(Object state) throws Throwable {
    String tag = (String) (Object) TAG.invokeExact(state, (Object) "error");
    return tag == null && (Object) ERROR.invokeExact(state) instanceof Throwable thrown
        ? Objects.requireNonNullElse(thrown.getMessage(), thrown.getClass().getSimpleName())
        : tag;
  }

  @Override
  public long now(Object span) throws Throwable {
    return (long) NOW.invokeExact((Object) CLOCK.invokeExact(span)) * MICROSECOND_NS;
  }

  private static Class<?> typeOf(String field) {
    try {
      return SPAN.getDeclaredField(field).getType();
    } catch (NoSuchFieldException e) {
      throw new IllegalStateException(e);
    }
  }
}
