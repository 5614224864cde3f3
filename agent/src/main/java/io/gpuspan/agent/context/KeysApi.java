package io.gpuspan.agent.context;

import io.gpuspan.agent.account.Baggage;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The baggage and attributes of one copy of OpenTelemetry's API. Only the option {@code by} needs
 * them.
 */
interface KeysApi {
  /** Reads a {@code Context}, or the current one for null. Returns whether a key had a value. */
  boolean readBaggage(@Nullable Object context, Baggage into) throws Throwable;

  /** Gives each key and value of an {@code Attributes}. */
  void forEach(Object attributes, BiConsumer<Object, Object> action) throws Throwable;
}
