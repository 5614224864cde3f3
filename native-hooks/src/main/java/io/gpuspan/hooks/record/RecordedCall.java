package io.gpuspan.hooks.record;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.CallSite;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import org.jspecify.annotations.Nullable;

/**
 * What both a batch and the flight recorder know of a call or a command, with its names looked up.
 * Null is what it lacks, or what has been forgotten.
 *
 * @param direction that of a copy
 */
public record RecordedCall(
    Layer layer,
    Operation operation,
    @Nullable String api,
    @Nullable String binding,
    @Nullable String kernel,
    @Nullable String direction,
    @Nullable String error,
    @Nullable CallSite site,
    @Nullable String threadName) {
  /** Returns the name of a span, given the one that was recorded. */
  public static String name(@Nullable String recorded, Operation operation) {
    return recorded == null ? operation.label() : recorded;
  }

  /** Begins the attributes of its span. */
  public Attributes.Builder attributes() {
    Attributes.Builder attributes =
        Attributes.builder()
            .put(Keys.LAYER, layer.label())
            .put(Keys.OPERATION, operation.label())
            .put(Keys.API, api)
            .put(Keys.BINDING, binding)
            .put(Keys.KERNEL_NAME, kernel)
            .put(Keys.COPY_DIRECTION, direction)
            .put(Keys.ERROR_TYPE, error)
            .put(Keys.THREAD_NAME, layer == Layer.DEVICE ? null : threadName);
    return site == null ? attributes : site.addTo(attributes);
  }
}
