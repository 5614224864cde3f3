package io.gpuspan.model;

import org.jspecify.annotations.Nullable;

/**
 * One finished piece of work, which becomes one span.
 *
 * @param traceId 32 hexadecimal digits
 * @param id the span id, never 0
 * @param parent the parent's span id, or 0 for a root
 * @param startNs nanoseconds since the Unix epoch
 * @param attributes everything else that was measured, {@link Keys#LAYER} included
 * @param failure null on success; otherwise the status description, which may be empty
 */
public record Event(
    String traceId,
    long id,
    long parent,
    String name,
    Layer layer,
    long startNs,
    long endNs,
    Attributes attributes,
    @Nullable String failure) {

  public long durationNs() {
    return endNs - startNs;
  }

  public boolean is(Operation operation) {
    return operation.label().equals(attributes.get(Keys.OPERATION));
  }
}
