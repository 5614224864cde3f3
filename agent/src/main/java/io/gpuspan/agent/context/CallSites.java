package io.gpuspan.agent.context;

import io.gpuspan.agent.advice.Mark;
import io.gpuspan.hooks.record.CallSite;
import io.gpuspan.hooks.record.Symbols;
import java.lang.StackWalker.StackFrame;
import java.lang.reflect.Proxy;
import java.util.Iterator;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the calling line on the stack, for a call that no {@link Mark} announced: one through
 * reflection or a method reference, say.
 */
public abstract class CallSites {
  /**
   * Whether a frame belongs to a binding rather than to the application.
   *
   * @param className with slashes
   * @param entered the name of the advised method or function that is being entered
   */
  protected abstract boolean isBinding(String className, String method, String entered);

  /** Returns the site's symbol, or 0 when no application code is on the stack. */
  public final int find(String entered) {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(
            new Function<Stream<StackFrame>, Integer>() {
              @Override
              public Integer apply(Stream<StackFrame> frames) {
                return firstOfApplication(frames.iterator(), entered);
              }
            });
  }

  private int firstOfApplication(Iterator<StackFrame> frames, String entered) {
    while (frames.hasNext()) {
      StackFrame frame = frames.next();
      Class<?> type = frame.getDeclaringClass();
      if (isApplications(type.getClassLoader())
          && !Proxy.isProxyClass(type)
          && !isBinding(type.getName().replace('.', '/'), frame.getMethodName(), entered)) {
        String function = type.getName() + "." + frame.getMethodName();
        return Symbols.of(new CallSite(function, frame.getFileName(), frame.getLineNumber()));
      }
    }
    return 0;
  }

  /** Whether a class loader is neither the JDK's nor ours. */
  public static boolean isApplications(@Nullable ClassLoader loader) {
    ClassLoader ours = CallSites.class.getClassLoader();
    return loader != null && loader != ours && loader != ours.getParent();
  }
}
