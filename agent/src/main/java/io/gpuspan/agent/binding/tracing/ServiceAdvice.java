package io.gpuspan.agent.binding.tracing;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.Call;
import io.gpuspan.exporter.settings.ApplicationService;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Passes a service's name on to the exporter. */
@SuppressWarnings("ReferenceEquality")
final class ServiceAdvice extends Advice {
  static final Advice OTEL = new ServiceAdvice(THIS);
  static final Advice BRAVE = new ServiceAdvice(0);
  static final Advice SPRING = new ServiceAdvice(NOTHING);

  private static final List<String> SPRING_SETTINGS =
      List.of(
          "management.opentelemetry.resource-attributes.service.name", "spring.application.name");

  private ServiceAdvice(int first) {
    super(first, NOTHING);
  }

  @Override
  protected @Nullable Object returned(Call call, @Nullable Object result)
      throws ReflectiveOperationException {
    Object first = call.first();
    if (this == SPRING && result != null) {
      ApplicationService.expect(ofEnvironment(result));
    } else if (this == BRAVE && first instanceof String name) {
      ApplicationService.tracedAs(name);
    } else if (this == OTEL && first != null) {
      ApplicationService.tracedAs(ofBuilder(first));
    }
    return result;
  }

  /** No public method gives the resource without starting a span. */
  private static @Nullable String ofBuilder(Object builder) throws ReflectiveOperationException {
    Field resource = builder.getClass().getDeclaredField("resource");
    resource.setAccessible(true);
    Method getter = resource.getType().getMethod("getAttributes");
    Object attributes = getter.invoke(resource.get(builder));
    Object all = getter.getReturnType().getMethod("asMap").invoke(attributes);
    for (Map.Entry<?, ?> attribute : ((Map<?, ?>) all).entrySet()) {
      if (attribute.getKey().toString().equals("service.name")) {
        return attribute.getValue().toString();
      }
    }
    return null;
  }

  private static @Nullable String ofEnvironment(Object environment)
      throws ReflectiveOperationException {
    Method getter = environment.getClass().getMethod("getProperty", String.class);
    for (String setting : SPRING_SETTINGS) {
      try {
        if (getter.invoke(environment, setting) instanceof String name) {
          return name;
        }
      } catch (InvocationTargetException unresolved) {
        return null; // a later source of settings may have what its placeholder names
      }
    }
    return null;
  }
}
