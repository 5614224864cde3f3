package io.gpuspan.agent.context;

import io.gpuspan.model.Event;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the links of the SDK's spans, which the API hides. The public way copies the whole span, so
 * a private count says whether that is worth it. {@code UnknownLibraryIT} fails if an SDK drops the
 * count.
 */
final class SpanLinks {
  private static final int MAX_LINKS = 128;

  private static final ClassValue<SpanLinks> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected SpanLinks computeValue(Class<?> type) {
          return new SpanLinks(type);
        }
      };

  private final @Nullable MethodHandle counter;

  private SpanLinks(Class<?> type) {
    MethodHandle getter;
    try {
      getter = Handles.field(type, "totalRecordedLinks");
    } catch (RuntimeException notTheSdks) {
      getter = null;
    }
    counter = getter;
  }

  /** Returns how many links the span has been given. */
  static int count(Object span) throws Throwable {
    MethodHandle counter = OF_CLASS.get(span.getClass()).counter;
    return counter == null ? 0 : (int) counter.invokeExact(span);
  }

  static List<Event.Link> of(Object span) throws ReflectiveOperationException {
    List<Event.Link> links = new ArrayList<>();
    for (Object link : (List<?>) call(call(span, "toSpanData"), "getLinks")) {
      Object context = call(link, "getSpanContext");
      if ((Boolean) call(context, "isValid") && links.size() < MAX_LINKS) {
        links.add(
            new Event.Link(
                (String) call(context, "getTraceId"),
                Long.parseUnsignedLong((String) call(context, "getSpanId"), 16),
                CurrentSpan.header((Map<?, ?>) call(call(context, "getTraceState"), "asMap"))));
      }
    }
    return links;
  }

  /** The methods are those of public interfaces, on classes that are not public. */
  private static Object call(Object target, String name) throws ReflectiveOperationException {
    Method method = target.getClass().getMethod(name);
    method.setAccessible(true);
    return method.invoke(target);
  }
}
