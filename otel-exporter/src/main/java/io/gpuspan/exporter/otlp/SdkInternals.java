package io.gpuspan.exporter.otlp;

import io.opentelemetry.common.ComponentLoader;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigProperties;
import io.opentelemetry.sdk.autoconfigure.spi.internal.DefaultConfigProperties;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The only class that uses the SDK's internal packages, for what has no public equivalent. They may
 * change in any release, so SdkInternalsTest fails on an upgrade until this has been looked over.
 */
final class SdkInternals {
  private SdkInternals() {}

  /** The public way to read the standard settings builds a whole SDK. */
  static ConfigProperties settings(
      Map<String, @Nullable String> overrides, ComponentLoader components) {
    // An override of null unsets.
    return DefaultConfigProperties.create(Map.of(), components).withOverrides(overrides);
  }

  /** Returns one setting, for the SDK to parse. */
  static ConfigProperties setting(String key, String value) {
    return DefaultConfigProperties.createFromMap(Map.of(key, value));
  }
}
