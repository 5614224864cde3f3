package io.gpuspan.tools.report.spans;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Keys;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What tells that spans and metrics are of one process. A Collector may add to either's resource.
 */
public record ProcessKey(
    @Nullable String service,
    @Nullable Long pid,
    @Nullable String host,
    @Nullable String instance) {

  public static ProcessKey of(Attributes resource) {
    String instance = resource.get(AttributeKey.stringKey("service.instance.id"));
    return new ProcessKey(
        resource.get(Keys.SERVICE_NAME),
        resource.get(Keys.PROCESS_ID),
        resource.get(AttributeKey.stringKey("host.name")),
        instance != null ? instance : resource.get(Keys.PROFILE));
  }

  /** An application may name its service only after its first GPU call. */
  private @Nullable String serviceIfNeeded() {
    return instance != null && pid != null && host != null ? null : service;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ProcessKey key
        && Objects.equals(pid, key.pid)
        && Objects.equals(instance, key.instance)
        && Objects.equals(host, key.host)
        && Objects.equals(serviceIfNeeded(), key.serviceIfNeeded());
  }

  @Override
  public int hashCode() {
    return Objects.hash(pid, instance, host, serviceIfNeeded());
  }

  public String name() {
    return (service == null ? "process" : service) + (pid == null ? "" : " (pid " + pid + ")");
  }
}
