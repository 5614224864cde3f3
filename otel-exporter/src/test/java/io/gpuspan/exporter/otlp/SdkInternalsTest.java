package io.gpuspan.exporter.otlp;

import static org.assertj.core.api.Assertions.assertThat;

import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.sdk.resources.Resource;
import org.junit.jupiter.api.Test;

class SdkInternalsTest {
  @Test
  void wereCheckedAgainstThisReleaseOfTheSdk() {
    assertThat(Resource.getDefault().getAttribute(AttributeKey.stringKey("telemetry.sdk.version")))
        .as("Read the release notes for what SdkInternals uses, then name the new version here")
        .isEqualTo("1.68.0");
  }
}
