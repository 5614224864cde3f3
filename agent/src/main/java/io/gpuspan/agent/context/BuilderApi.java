package io.gpuspan.agent.context;

import io.gpuspan.model.Notices;
import io.gpuspan.model.profile.Requester;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code SdkSpanBuilder} of one copy of OpenTelemetry's SDK. */
interface BuilderApi {
  /** By the builder's class. The value is null if that cannot be read. */
  ClassValue<@Nullable BuilderApi> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected @Nullable BuilderApi computeValue(Class<?> type) {
          if (!type.getName().endsWith(".SdkSpanBuilder")) {
            return get(type.getSuperclass());
          }
          try {
            return (BuilderApi) Handles.define("BuilderHandles", type);
          } catch (IllegalStateException e) {
            Notices.once(
                "span builder",
                "cannot read the names of the application's spans ("
                    + e.getMessage()
                    + "); their GPU work counts as "
                    + Requester.UNNAMED);
            return null;
          }
        }
      };

  SpanApi spans();

  String name(Object builder) throws Throwable;

  /** Whether the kind is {@code SERVER} or {@code CONSUMER}. */
  boolean isEntry(Object builder) throws Throwable;

  /** Returns the {@code Context} that it was given, or null for the current one. */
  @Nullable Object context(Object builder) throws Throwable;

  /** Returns the {@code SpanContext} in such a context, unless it is remote or invalid. */
  @Nullable Object localParent(@Nullable Object context) throws Throwable;

  @Nullable Object attributes(Object builder) throws Throwable;

  @Nullable List<?> links(Object builder) throws Throwable;

  /** Returns the {@code SpanContext} of one of those links. */
  Object target(Object link) throws Throwable;
}
