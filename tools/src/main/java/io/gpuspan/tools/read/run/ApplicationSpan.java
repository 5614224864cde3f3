package io.gpuspan.tools.read.run;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.Keys;
import io.gpuspan.model.RequestRecord;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A span without {@code gpu.layer}. The fields that an {@code Event} has too mean the same here.
 *
 * @param isEntry it is a root, a server's or a consumer's, so a request begins with it
 */
public record ApplicationSpan(
    Attributes resource,
    String traceId,
    long id,
    long parent,
    String name,
    boolean isEntry,
    long startNs,
    long endNs,
    Attributes attributes,
    @Nullable String failure,
    Source source) {

  /** Who wrote it. */
  public enum Source {
    APPLICATION,
    /** The agent, which writes each sampled request whose GPU work it has. */
    AGENT,
    /**
     * The agent under {@code sample=off}, so the request was slow or failed, and is not typical.
     */
    PICKED,
    /** The agent, in a capture whose window holds only a part of the request. */
    PARTIAL;

    public static final List<Source> ALL = List.of(values());
  }

  /** Makes one that the application wrote. */
  public ApplicationSpan(
      Attributes resource,
      String traceId,
      long id,
      long parent,
      String name,
      boolean isEntry,
      long startNs,
      long endNs,
      Attributes attributes,
      @Nullable String failure) {
    this(
        resource,
        traceId,
        id,
        parent,
        name,
        isEntry,
        startNs,
        endNs,
        attributes,
        failure,
        Source.APPLICATION);
  }

  /** Makes one of a request that the agent wrote, on the clock of the GPU's spans. */
  public static ApplicationSpan of(Attributes resource, RequestRecord.Ended request) {
    Source whole = "off".equals(resource.get(Keys.SAMPLE)) ? Source.PICKED : Source.AGENT;
    return new ApplicationSpan(
        resource,
        request.traceId(),
        request.id(),
        request.parent(),
        request.name(),
        true,
        request.timeNs(),
        request.endNs() + request.skewNs(),
        Attributes.empty(),
        request.failure(),
        request.isPartial() ? Source.PARTIAL : whole);
  }

  public String service() {
    return serviceOf(resource);
  }

  public static String serviceOf(Attributes resource) {
    return Objects.requireNonNullElse(resource.get(Keys.SERVICE_NAME), "process");
  }
}
