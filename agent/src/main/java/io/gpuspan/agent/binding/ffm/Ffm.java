package io.gpuspan.agent.binding.ffm;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.Call;
import io.gpuspan.agent.instrument.Binding;
import io.gpuspan.agent.instrument.Member;
import io.gpuspan.model.Notices;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Advises the JDK where it finds a symbol and where it links one. Only a handle for a GPU function
 * is wrapped, so other downcalls run exactly as they would without the agent. Neither place is
 * public API, so the advice on {@code Linker.nativeLinker} checks that they were found.
 */
public final class Ffm extends Binding {
  private static final String LOOKUP = "java/lang/foreign/SymbolLookup";
  private static final String LINKER = "jdk/internal/foreign/abi/AbstractLinker";
  private static final String FACTORY = "java/lang/foreign/Linker";
  private static final String OPTION = "java/lang/foreign/Linker$Option";

  private volatile boolean foundLinker;
  private volatile boolean foundLookup;

  public Ffm() {
    super(List.of(LOOKUP, LINKER, FACTORY, OPTION));
  }

  @Override
  public @Nullable Advice advise(Member method) {
    String name = method.name();
    String descriptor = method.descriptor();
    if (method.owner().equals(OPTION)) {
      return name.equals("critical") || name.equals("isTrivial") ? Downcalls.CRITICAL : null;
    }
    if (method.owner().equals(FACTORY)) {
      return name.equals("nativeLinker") ? Check.of(this) : null;
    }
    if (method.owner().equals(LINKER)) {
      boolean links =
          name.equals("downcallHandle")
              && descriptor.startsWith("(Ljava/lang/foreign/MemorySegment;");
      if (links) {
        foundLinker = true;
      }
      return links ? Downcalls.LINKED : null;
    }
    // The lookups of libraries and of class loaders are lambdas whose last parameter is the name.
    if (method.isStatic() && descriptor.endsWith(";Ljava/lang/String;)Ljava/util/Optional;")) {
      foundLookup = true;
      return Downcalls.found(descriptor);
    }
    return null;
  }

  private static final class Check extends Advice {
    private final Ffm ffm;

    private Check(Ffm ffm) {
      this.ffm = ffm;
    }

    /** Its result type keeps this class from loading at start-up. */
    static Advice of(Ffm ffm) {
      return new Check(ffm);
    }

    @Override
    protected @Nullable Object returned(Call call, @Nullable Object linker)
        throws ClassNotFoundException {
      Class.forName(LOOKUP.replace('/', '.'), false, null); // the linker's class has loaded too
      if (!ffm.foundLinker || !ffm.foundLookup) {
        Notices.once(
            "ffm", "this JVM links foreign functions in an unknown way, so they get no java spans");
      }
      return linker;
    }
  }
}
