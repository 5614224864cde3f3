package io.gpuspan.agent.instrument;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.Call;
import io.gpuspan.agent.context.ApplicationSpans;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps OpenTelemetry's context storage from {@link ApplicationSpans} until the application uses
 * it. That its class has loaded usually shows as much, but an AOT cache loads it at the start,
 * while the application may yet want to configure it.
 */
final class UnusedStorages extends Binding {
  private final ApplicationSpans spans;
  private final Map<String, FirstUse> held = new ConcurrentHashMap<>();

  UnusedStorages(ApplicationSpans spans) {
    this.spans = spans;
  }

  /** Takes a class that was loaded before the agent. The official agent's is in use by then. */
  boolean holdBack(String name, Class<?> loaded, Instrumentation instrumentation) {
    return loaded.getClassLoader() != null
        && name.endsWith(ApplicationSpans.STORAGE)
        && held.putIfAbsent(name, new FirstUse(name, loaded, instrumentation)) == null;
  }

  @Override
  public boolean advises(String className) {
    return held.containsKey(className);
  }

  @Override
  public @Nullable Advice advise(Member method) {
    return method.name().equals("get") ? held.get(method.owner()) : null;
  }

  /** Removes itself, since the application calls this method for each of its spans. */
  private final class FirstUse extends Advice {
    private final String name;
    private final Class<?> storage;
    private final Instrumentation instrumentation;

    FirstUse(String name, Class<?> storage, Instrumentation instrumentation) {
      this.name = name;
      this.storage = storage;
      this.instrumentation = instrumentation;
    }

    @Override
    protected void enter(Call call) {
      if (!held.containsKey(name)) {
        return; // it could not be removed, or this call began before that
      }
      spans.onLoad(name, storage.getClassLoader());
      if (held.remove(name) != null) {
        try {
          instrumentation.retransformClasses(storage);
        } catch (UnmodifiableClassException e) {
          throw new IllegalStateException(e);
        }
      }
    }
  }
}
