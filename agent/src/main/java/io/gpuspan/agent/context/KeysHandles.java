package io.gpuspan.agent.context;

import io.gpuspan.agent.account.Baggage;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Uses only methods that the API has had since version 1.0. See {@link Handles}. */
final class KeysHandles implements KeysApi {
  private static final Class<?> BAGGAGE =
      Handles.beside(Handles.subject(MethodHandles.lookup()), "api.baggage.Baggage");
  private static final MethodHandle CURRENT = Handles.method(BAGGAGE, "current");
  private static final MethodHandle FROM_CONTEXT =
      Handles.method(BAGGAGE, "fromContext", Handles.beside(BAGGAGE, "context.Context"));
  private static final MethodHandle VALUE = Handles.method(BAGGAGE, "getEntryValue", String.class);
  private static final MethodHandle FOR_EACH =
      Handles.method(Handles.beside(BAGGAGE, "api.common.Attributes"), "forEach", BiConsumer.class);

  @Override
  public boolean readBaggage(@Nullable Object context, Baggage into) throws Throwable {
    Object baggage =
        context == null
            ? (Object) CURRENT.invokeExact()
            : (Object) FROM_CONTEXT.invokeExact(context);
    boolean hasAny = false;
    for (int key = 0; key < into.keys.size(); key++) {
      hasAny |=
          into.set(key, (String) (Object) VALUE.invokeExact(baggage, (Object) into.keys.get(key)));
    }
    return hasAny;
  }

  @Override
  public void forEach(Object attributes, BiConsumer<Object, Object> action) throws Throwable {
    FOR_EACH.invokeExact(attributes, (Object) action);
  }
}
