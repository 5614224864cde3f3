package io.gpuspan.agent.context;

import io.gpuspan.agent.account.SpanFacts;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a builder's private fields: no public method tells of a span that is not sampled. {@code
 * RequestersIT} fails if an SDK renames one. See {@link Handles}.
 */
final class BuilderHandles implements BuilderApi {
  private static final Class<?> BUILDER = Handles.subject(MethodHandles.lookup());
  private static final Class<?> SPAN = spanType();
  private static final SpanApi SPANS = SpanApi.OF_CLASS.get(SPAN);
  private static final MethodHandle NAME = Handles.field(BUILDER, "spanName");
  private static final MethodHandle KIND = Handles.field(BUILDER, "spanKind");
  private static final MethodHandle PARENT = Handles.field(BUILDER, "parent");
  private static final MethodHandle ATTRIBUTES = Handles.field(BUILDER, "attributes");
  private static final MethodHandle LINKS = Handles.field(BUILDER, "links");
  private static final MethodHandle CURRENT = Handles.method(SPAN, "current");
  private static final MethodHandle FROM_CONTEXT =
      Handles.method(SPAN, "fromContext", Handles.beside(SPAN, "context.Context"));
  private static final MethodHandle IS_VALID = Handles.getter(SPAN, "getSpanContext", "isValid");
  private static final MethodHandle IS_REMOTE = Handles.getter(SPAN, "getSpanContext", "isRemote");
  private static final MethodHandle TARGET =
      Handles.method(Handles.beside(BUILDER, "sdk.trace.data.LinkData"), "getSpanContext");

  @Override
  public SpanApi spans() {
    return SPANS;
  }

  @Override
  public String name(Object builder) throws Throwable {
    return (String) (Object) NAME.invokeExact(builder);
  }

  @Override
  public boolean isEntry(Object builder) throws Throwable {
    return (Object) KIND.invokeExact(builder) instanceof Enum<?> kind && SpanFacts.isEntry(kind);
  }

  @Override
  public @Nullable Object context(Object builder) throws Throwable {
    return (Object) PARENT.invokeExact(builder);
  }

  @Override
  public @Nullable Object localParent(@Nullable Object context) throws Throwable {
    Object span =
        context == null
            ? (Object) CURRENT.invokeExact()
            : (Object) FROM_CONTEXT.invokeExact(context);
    Object parent = SPANS.contextOf(span);
    return (boolean) IS_VALID.invokeExact(parent) && !(boolean) IS_REMOTE.invokeExact(parent)
        ? parent
        : null;
  }

  @Override
  public @Nullable Object attributes(Object builder) throws Throwable {
    return (Object) ATTRIBUTES.invokeExact(builder);
  }

  @Override
  public @Nullable List<?> links(Object builder) throws Throwable {
    return (List<?>) (Object) LINKS.invokeExact(builder);
  }

  @Override
  public Object target(Object link) throws Throwable {
    return (Object) TARGET.invokeExact(link);
  }

  private static Class<?> spanType() {
    try {
      return BUILDER.getMethod("startSpan").getReturnType();
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
  }
}
