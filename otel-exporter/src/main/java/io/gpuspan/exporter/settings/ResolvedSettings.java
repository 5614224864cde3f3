package io.gpuspan.exporter.settings;

import io.gpuspan.exporter.otlp.Destination;
import io.gpuspan.exporter.otlp.Destination.Signal;
import io.gpuspan.exporter.otlp.LineFile;
import io.gpuspan.exporter.otlp.StandardSettings;
import io.gpuspan.exporter.sampling.Sample;
import io.gpuspan.exporter.sampling.Sampler;
import io.gpuspan.hooks.NativeServer;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Notices;
import io.opentelemetry.sdk.autoconfigure.ResourceConfiguration;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigProperties;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Settles each open question of the {@link Settings} from the {@code OTEL_*} ones or a default. */
public final class ResolvedSettings {
  private static final Duration FLUSH = Duration.ofMillis(500);
  private static final Duration METRIC_INTERVAL = Duration.ofSeconds(10);

  private final Settings settings;
  private final ConfigProperties standard;

  public ResolvedSettings(Settings settings, ConfigProperties standard) {
    this.settings = settings;
    this.standard = standard;
  }

  public boolean disabled() {
    return standard.getBoolean("otel.sdk.disabled", false);
  }

  public Sample sample() {
    Sample given = settings.sample();
    String sampler = standard.getString("otel.traces.sampler");
    String argument = standard.getString("otel.traces.sampler.arg");
    return given != null ? given : Sampler.standard(sampler, argument);
  }

  public long flushNs() {
    Duration given = settings.flush();
    return (given != null ? given : standard.getDuration("otel.bsp.schedule.delay", FLUSH))
        .toNanos();
  }

  public long metricIntervalNs() {
    Duration flush = settings.flush();
    return standard
        .getDuration("otel.metric.export.interval", flush != null ? flush : METRIC_INTERVAL)
        .toNanos();
  }

  /** Returns how long an interval of the profile lasts at most. */
  public long profileIntervalNs() {
    Duration flush = settings.flush();
    return Math.min(metricIntervalNs(), (flush != null ? flush : METRIC_INTERVAL).toNanos());
  }

  /** Each counter and histogram is counted as things happen, so {@code lowmemory} is the same. */
  public boolean wantsDeltas() {
    return !standard.getString(StandardSettings.TEMPORALITY, "cumulative").equals("cumulative");
  }

  public Attributes resource() {
    return ProcessResource.of(settings, ResourceConfiguration.createEnvironmentResource(standard))
        .toBuilder()
        .put(Keys.SAMPLE, sample().toString())
        .build();
  }

  /** Returns the part of the resource that a flight recorder keeps. */
  public Map<String, String> identity() {
    Map<String, String> identity = new TreeMap<>();
    resource()
        .forEach(
            (key, value) -> {
              if (key.name().startsWith("service.") || key.name().equals("host.name")) {
                identity.put(key.name(), value.toString());
              }
            });
    return identity;
  }

  /** The ledger follows the first destination, which is the network if that is used. */
  public List<Destination> spanDestinations() {
    List<Destination> all = new ArrayList<>();
    if (settings.endpoint() != null || (mayUseNetwork("traces") && allowsOtlp("traces"))) {
      all.add(Destination.receiver(Signal.TRACES, settings.endpoint()));
    }
    Path file = settings.file();
    if (file != null) {
      all.add(Destination.file(Signal.TRACES, new LineFile(file, settings.rotation())));
    }
    if (all.isEmpty() && !allowsOtlp("traces") && !exporters("traces").contains("none")) {
      Notices.once(
          "traces exporter",
          "no spans are exported: OTEL_TRACES_EXPORTER is "
              + String.join(",", exporters("traces"))
              + ", and only otlp is supported; set the option file or endpoint");
    }
    return all;
  }

  public List<Destination> metricDestinations() {
    List<Destination> all = new ArrayList<>();
    String own = standard.getString("otel.exporter.otlp.metrics.endpoint", "");
    boolean asked =
        settings.metrics()
            || (allowsOtlp("metrics") && !(own.isEmpty() && exporters("metrics").isEmpty()));
    if (asked && (settings.endpoint() != null || mayUseNetwork("metrics"))) {
      // The endpoint option often names Jaeger, which takes no metrics.
      @Nullable String endpoint = own.isEmpty() ? settings.endpoint() : null;
      all.add(Destination.receiver(Signal.METRICS, endpoint));
    }
    Path file = settings.metricsFile();
    if (file != null) {
      all.add(Destination.file(Signal.METRICS, new LineFile(file, settings.rotation())));
    }
    return all;
  }

  /** Whether Prometheus can scrape the metrics. */
  public boolean isScraped() {
    List<String> named = exporters("metrics");
    if (settings.prometheus() == null && named.contains("prometheus") && !named.contains("none")) {
      StandardPort.explain(); // the application has made that setting itself, since the start
    }
    return settings.prometheus() != null && NativeServer.isListening();
  }

  /** A user who names a file gets no network traffic without also naming an endpoint. */
  private boolean mayUseNetwork(String signal) {
    return StandardSettings.endpoint(standard, signal) != null
        || (settings.file() == null && settings.metricsFile() == null);
  }

  /** Any other exporter is the application's own, and means that nothing is to go out as OTLP. */
  private boolean allowsOtlp(String signal) {
    List<String> named = exporters(signal);
    return named.isEmpty() || (named.contains("otlp") && !named.contains("none"));
  }

  private List<String> exporters(String signal) {
    return standard.getList("otel." + signal + ".exporter");
  }
}
