package io.gpuspan.exporter.settings;

import io.gpuspan.model.Notices;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads the resource that OpenTelemetry's own Java agent has settled on. No public API gives it
 * without starting a span, so this reads private fields. {@code ResourceIT} fails if they change.
 */
final class OfficialAgent {
  // In two parts, so that our own build does not rename it.
  private static final String GLOBAL =
      "io.".concat("opentelemetry.javaagent.shaded.io.opentelemetry.api.GlobalOpenTelemetry");

  private OfficialAgent() {}

  /** Returns the texts that say which service this is and where it runs, or none. */
  static Map<String, String> resource() {
    Map<String, String> resource = new TreeMap<>();
    try {
      Object provider = tracerProvider();
      if (provider != null) {
        Object all = call(call(field(provider, "sharedState"), "getResource"), "getAttributes");
        for (Map.Entry<?, ?> attribute : ((Map<?, ?>) call(all, "asMap")).entrySet()) {
          String key = attribute.getKey().toString();
          boolean isOwn = key.startsWith("telemetry.") || key.startsWith("process.");
          if (!isOwn && attribute.getValue() instanceof String value) {
            resource.put(key, value);
          }
        }
      }
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      Notices.once(
          "official resource",
          "cannot read the service's name from the OpenTelemetry agent ("
              + e
              + "); give both agents the same name with OTEL_SERVICE_NAME");
    }
    return resource;
  }

  /** Returns the SDK's provider, or null if that agent is absent or turned off. */
  private static @Nullable Object tracerProvider() throws ReflectiveOperationException {
    Field global;
    try {
      global = Class.forName(GLOBAL, false, null).getDeclaredField("globalOpenTelemetry");
    } catch (ClassNotFoundException absent) {
      return null;
    }
    global.setAccessible(true); // its getter would settle on an empty one, were there none yet
    Object telemetry = global.get(null);
    Object provider = telemetry == null ? null : call(telemetry, "getTracerProvider");
    return provider == null || provider.getClass().getName().endsWith(".DefaultTracerProvider")
        ? null
        : call(provider, "unobfuscate");
  }

  private static Object field(Object target, String name) throws ReflectiveOperationException {
    Field field = target.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(target);
  }

  private static Object call(Object target, String name) throws ReflectiveOperationException {
    Method method;
    try {
      method = target.getClass().getMethod(name);
    } catch (NoSuchMethodException notPublic) {
      method = target.getClass().getDeclaredMethod(name);
    }
    method.setAccessible(true);
    return method.invoke(target);
  }
}
