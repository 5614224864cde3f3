package io.gpuspan.agent.binding.brave;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.BraveAdvice;
import io.gpuspan.agent.advice.ScopeAdvice;
import io.gpuspan.agent.advice.StorageAdvice;
import io.gpuspan.agent.instrument.Binding;
import io.gpuspan.agent.instrument.Member;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Advises what makes a tracer, and what gives a span its ids, name, kind and tags. A span that is
 * not sampled is a {@code NoopSpan}, which drops all but the ids.
 */
public final class Brave extends Binding {
  // Suffixes, so that they match relocated copies.
  private static final String BUILDER = "brave/Tracing$Builder";
  private static final String TRACER = "brave/Tracer";
  private static final String BAGGAGE = "brave/baggage/BaggageField";
  private static final List<String> CLASSES =
      List.of(
          BUILDER,
          TRACER,
          "brave/RealSpan",
          "brave/NoopSpan",
          "brave/RealScopedSpan",
          "brave/NoopScopedSpan");

  private final boolean needsTags;

  public Brave(boolean needsTags) {
    super(List.of(), "brave");
    this.needsTags = needsTags;
  }

  @Override
  public boolean advises(String className) {
    for (int i = 0; i < CLASSES.size(); i++) {
      if (className.endsWith(CLASSES.get(i))) {
        return true;
      }
    }
    return needsTags && className.endsWith(BAGGAGE);
  }

  @Override
  public @Nullable Advice advise(Member method) {
    String name = method.name();
    if (method.owner().endsWith(BUILDER)) {
      return name.equals("build") ? StorageAdvice.BRAVE_BUILT : null;
    }
    if (method.owner().endsWith(BAGGAGE)) { // it changes in place, with no new scope
      return name.equals("updateValue") ? ScopeAdvice.ADVICE : null;
    }
    if (method.owner().endsWith(TRACER)) {
      return switch (name) {
        // Every span's context is made by the form that takes the flags and ids.
        case "decorateContext" -> method.descriptor().startsWith("(IJ") ? BraveAdvice.START : null;
        case "startScopedSpan", "startScopedSpanWithParent" -> BraveAdvice.START_SCOPED;
        default -> null;
      };
    }
    if (method.isBridge()) {
      return null;
    }
    return switch (name) {
      case "name" -> BraveAdvice.RENAME;
      case "kind" -> BraveAdvice.KIND;
      case "tag" -> needsTags ? BraveAdvice.TAG : null;
      case "finish", "abandon", "flush" -> BraveAdvice.END;
      default -> null;
    };
  }
}
