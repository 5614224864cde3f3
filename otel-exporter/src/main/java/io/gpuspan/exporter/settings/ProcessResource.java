package io.gpuspan.exporter.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuspan.exporter.batch.SpanIds;
import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Keys;
import io.gpuspan.model.ProcessId;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.resources.ResourceBuilder;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Says which process the spans and metrics come from. */
public final class ProcessResource {
  /** A random UUID. The JDK's own would start its security providers. */
  private static final String INSTANCE =
      new UUID(
              (SpanIds.randomBits() & ~0xf000L) | 0x4000L,
              (SpanIds.randomBits() >>> 2) | Long.MIN_VALUE)
          .toString();

  /** Whether a setting or the official agent names the service, so that the application cannot. */
  private static volatile boolean isNamed;

  /** A resource, and the same under the application's name. */
  private record Renamed(Attributes before, String name, Attributes after) {}

  private static volatile @Nullable Renamed latest;

  private ProcessResource() {}

  /**
   * Each source overrides those before it: defaults, the application, {@code standard}, the
   * official agent, the option.
   */
  static Attributes of(Settings settings, Resource standard) {
    ResourceBuilder resource =
        Resource.getDefault().toBuilder()
            .removeIf(key -> key.getKey().equals(Keys.SERVICE_NAME.name()))
            .put("service.instance.id", INSTANCE)
            .put("host.name", hostName())
            .put("process.pid", ProcessId.get())
            .put("process.runtime.version", System.getProperty("java.runtime.version", ""))
            .put("telemetry.distro.name", "gpuspan")
            .putAll(standard);
    OfficialAgent.resource().forEach(resource::put);

    Attributes.Builder own = Attributes.builder();
    resource
        .build()
        .getAttributes()
        .forEach((key, value) -> own.add(AttributeKey.fitting(key.getKey(), value), value));
    Attributes all = own.put(Keys.SERVICE_NAME, settings.service()).build();
    isNamed = all.get(Keys.SERVICE_NAME) != null;
    return isNamed
        ? all
        : current(all.toBuilder().put(Keys.SERVICE_NAME, settings.defaultService()).build());
  }

  /** Returns this process's resource under any name that the application has found since. */
  @SuppressWarnings("ReferenceEquality")
  public static Attributes current(Attributes resource) {
    String name = isNamed ? null : ApplicationService.name();
    if (name == null || name.equals(resource.get(Keys.SERVICE_NAME))) {
      return resource;
    }
    Renamed known = latest;
    if (known == null || known.before != resource || !known.name.equals(name)) {
      known =
          new Renamed(resource, name, resource.toBuilder().put(Keys.SERVICE_NAME, name).build());
      latest = known;
    }
    return known.after;
  }

  /** Asks the kernel, since {@code InetAddress} would fix the application's network settings. */
  private static @Nullable String hostName() {
    try (InputStream in = new FileInputStream("/proc/sys/kernel/hostname")) { // not interruptible
      return new String(in.readNBytes(256), UTF_8).strip();
    } catch (IOException notLinux) {
      return System.getenv(System.getenv("COMPUTERNAME") != null ? "COMPUTERNAME" : "HOSTNAME");
    }
  }
}
