package io.gpuspan.agent.binding.aparapi;

import io.gpuspan.hooks.record.EntryPoint;
import io.gpuspan.model.Operation;
import io.gpuspan.model.api.CallKind;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Names spans after the application's class, such as {@code Blur.execute}. */
final class EntryPoints {
  private static final ClassValue<EntryPoints> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected EntryPoints computeValue(Class<?> type) {
          String name = type.getName();
          return new EntryPoints(
              type.isAnonymousClass()
                  ? name.substring(name.lastIndexOf('.') + 1)
                  : type.getSimpleName());
        }
      };

  final String className;
  private final Map<String, EntryPoint> byMethod = new ConcurrentHashMap<>();

  private EntryPoints(String className) {
    this.className = className;
  }

  static EntryPoints of(Class<?> type) {
    return OF_CLASS.get(type);
  }

  EntryPoint get(String method, Operation operation, boolean waits, @Nullable String kernel) {
    EntryPoint entry = byMethod.get(method);
    if (entry == null) {
      CallKind kind = waits ? CallKind.SYNCHRONISING : CallKind.PLAIN;
      entry = new EntryPoint("aparapi", className + "." + method, operation, kind, kernel);
      byMethod.put(method, entry);
    }
    return entry;
  }
}
