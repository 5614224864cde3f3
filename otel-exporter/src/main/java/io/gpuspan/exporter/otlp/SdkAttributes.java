package io.gpuspan.exporter.otlp;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;

/** Carries the attributes of resources and metrics, which are never lists, to and from the SDK. */
public final class SdkAttributes {
  private SdkAttributes() {}

  public static Attributes fromSdk(io.opentelemetry.api.common.Attributes attributes) {
    Attributes.Builder own = Attributes.builder();
    attributes.forEach((key, value) -> own.add(AttributeKey.fitting(key.getKey(), value), value));
    return own.build();
  }

  public static io.opentelemetry.api.common.Attributes toSdk(Attributes attributes) {
    AttributesBuilder sdk = io.opentelemetry.api.common.Attributes.builder();
    attributes.forEach(
        (key, value) -> {
          switch (key.type()) {
            case LONG -> sdk.put(key.name(), (long) value);
            case BOOLEAN -> sdk.put(key.name(), (boolean) value);
            default -> sdk.put(key.name(), value.toString());
          }
        });
    return sdk.build();
  }
}
