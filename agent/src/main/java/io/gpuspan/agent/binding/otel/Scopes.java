package io.gpuspan.agent.binding.otel;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.ScopeAdvice;
import io.gpuspan.agent.instrument.Binding;
import io.gpuspan.agent.instrument.Member;
import org.jspecify.annotations.Nullable;

/**
 * Advises the two places where OpenTelemetry's default storage changes a thread's context, in each
 * copy of the API. Other storages, such as Vert.x's, can change it with no call on that thread, so
 * what the hooks were told would go stale and give work a false parent.
 */
public final class Scopes extends Binding {
  // Suffixes, so that they match relocated copies, and so that our own build leaves them alone.
  private static final String STORAGE = "opentelemetry/context/ThreadLocalContextStorage";
  private static final String SCOPE = STORAGE + "$ScopeImpl";

  @Override
  public boolean advises(String className) {
    return className.endsWith(STORAGE) || className.endsWith(SCOPE);
  }

  /** The first versions of the API close a scope in a lambda. */
  @Override
  public @Nullable Advice advise(Member method) {
    String name = method.name();
    return name.equals("attach") || name.equals("close") || name.startsWith("lambda$attach$")
        ? ScopeAdvice.ADVICE
        : null;
  }
}
