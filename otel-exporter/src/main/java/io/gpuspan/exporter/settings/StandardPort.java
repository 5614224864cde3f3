package io.gpuspan.exporter.settings;

import io.gpuspan.hooks.NativeServer;
import io.gpuspan.model.Notices;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import org.jspecify.annotations.Nullable;

/**
 * Leaves the port of {@code OTEL_METRICS_EXPORTER=prometheus} to OpenTelemetry's own exporter, in
 * its agent or in the application, which would fail to start without it. That exporter's class
 * loads before it binds, however late it comes and wherever it is packed.
 */
public final class StandardPort implements ClassFileTransformer {
  private static final String EXPORTER = ".exporter.prometheus.PrometheusHttpServer";
  private static final String EXPORTER_FILE = EXPORTER.replace('.', '/');

  /** Whether the exporter has loaded already. As a transformer, this class sees it load later. */
  public static boolean isWanted(Instrumentation instrumentation) {
    for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
      if (loaded.getName().endsWith(EXPORTER)) {
        return true;
      }
    }
    return false;
  }

  public static void explain() {
    Notices.once(
        "scrapes",
        "the port of OTEL_METRICS_EXPORTER=prometheus is left to OpenTelemetry's agent or SDK, and"
            + " has no GPU metrics; give gpuspan another, such as prometheus=9465, and scrape both");
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] bytes) {
    if (name != null && name.endsWith(EXPORTER_FILE)) {
      NativeServer.stop();
      explain();
    }
    return null;
  }
}
