package io.gpuspan.model;

import java.util.List;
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
 * @param links other spans that explain this one, in any trace
 * @param traceState the W3C trace state that it has from the application's span, or empty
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
    @Nullable String failure,
    List<Link> links,
    String traceState) {

  /** Names another span. */
  public record Link(String traceId, long spanId, String traceState) {}

  /** Makes an event without links or a trace state. */
  public Event(
      String traceId,
      long id,
      long parent,
      String name,
      Layer layer,
      long startNs,
      long endNs,
      Attributes attributes,
      @Nullable String failure) {
    this(traceId, id, parent, name, layer, startNs, endNs, attributes, failure, List.of(), "");
  }

  public Event withParent(long other) {
    return new Event(
        traceId, id, other, name, layer, startNs, endNs, attributes, failure, links, traceState);
  }

  public Event withAttributes(Attributes others) {
    return new Event(
        traceId, id, parent, name, layer, startNs, endNs, others, failure, links, traceState);
  }

  public Event withTraceState(String state) {
    return new Event(
        traceId, id, parent, name, layer, startNs, endNs, attributes, failure, links, state);
  }

  public Event withLinks(List<Link> others) {
    return new Event(
        traceId, id, parent, name, layer, startNs, endNs, attributes, failure, others, traceState);
  }

  public long durationNs() {
    return endNs - startNs;
  }

  public boolean is(Operation operation) {
    return operation.label().equals(attributes.get(Keys.OPERATION));
  }
}
