package io.gpuspan.agent.context;

import io.gpuspan.hooks.record.Core;
import io.gpuspan.hooks.record.Symbols;
import io.gpuspan.model.CallSite;
import io.gpuspan.model.Libraries;
import io.gpuspan.model.api.GpuApi;
import java.lang.StackWalker.StackFrame;
import java.lang.reflect.Proxy;
import java.util.Iterator;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the calling line of a call that no {@code Mark} announced: one from a library, say, or
 * through reflection. The native core does that itself, and only where it is needed.
 */
public final class CallSites {
  private final Libraries libraries;
  private final boolean recorderFindsThem;

  public CallSites(Libraries libraries, Core core) {
    this.libraries = libraries;
    recorderFindsThem = core.takeStacks(libraries);
  }

  /** Returns the site's symbol, or 0 when the core finds it or there is none. */
  public int find(String entered) {
    if (recorderFindsThem) {
      return 0;
    }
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
    Class<?> advised = null;
    while (frames.hasNext()) {
      StackFrame frame = frames.next();
      Class<?> type = frame.getDeclaringClass();
      String function = type.getName() + "." + frame.getMethodName();
      boolean hasItsName = frame.getMethodName().equals(entered);
      advised = advised == null && hasItsName ? type : advised;
      if (isApplications(type.getClassLoader())
          && !Proxy.isProxyClass(type)
          && !libraries.contain(function)
          && !(hasItsName && (type == advised || GpuApi.of(entered) != null))
          && !frame.getMethodName().startsWith("gpuspan$")) {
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
