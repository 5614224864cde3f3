package io.gpuspan.agent.advice;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** For a storage of contexts that is not known beforehand. */
@SuppressWarnings("ReferenceEquality")
public final class StorageAdvice extends Advice {
  /** For a method that opens a scope, in any but a default storage. */
  public static final Advice OPEN = new StorageAdvice();

  /** For the method that makes a {@code Tracing}, which is where Brave's storage is chosen. */
  public static final Advice BRAVE_BUILT = new StorageAdvice();

  private StorageAdvice() {}

  @Override
  public boolean replacesResult() {
    return this == OPEN;
  }

  @Override
  protected void enter(Call call) {
    if (this == OPEN && call.outerAdvice() != OPEN) {
      call.thread.checkPushedSpan();
    }
  }

  @Override
  protected void finished(Call call, @Nullable Object result) {
    if (this == OPEN) {
      call.thread.scopeChanged();
    } else if (result != null) {
      call.thread.spans.addBrave(result);
    }
  }

  /**
   * The class of a lambda or a method reference cannot be rewritten, so such a scope is wrapped. No
   * code can name that class, and so none can miss it.
   */
  @Override
  protected @Nullable Object returned(Call call, @Nullable Object scope) {
    if (this != OPEN || scope == null || !scope.getClass().isHidden()) {
      return scope;
    }
    Class<?>[] types = scope.getClass().getInterfaces();
    return types.length == 1
            && types[0].getName().endsWith("Scope")
            && scope instanceof AutoCloseable own
        ? Proxy.newProxyInstance(
            types[0].getClassLoader(), types, new Closing(own, ScopeAdvice.ADVICE.id()))
        : scope;
  }

  private record Closing(AutoCloseable scope, int advice) implements InvocationHandler {
    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments)
        throws Throwable {
      if (method.getName().equals("close")) {
        scope.close();
        Bridge.tell(null, null, advice);
        return null;
      }
      if (method.getName().equals("equals")) {
        return proxy == arguments[0];
      }
      return method.isDefault()
          ? InvocationHandler.invokeDefault(proxy, method, arguments)
          : method.invoke(scope, arguments);
    }
  }
}
