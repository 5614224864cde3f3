package io.gpuspan.demo;

import io.opentelemetry.exporter.logging.otlp.internal.traces.OtlpStdoutSpanExporter;
import io.opentelemetry.exporter.otlp.http.trace.OtlpHttpSpanExporter;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.SdkTracerProviderBuilder;
import io.opentelemetry.sdk.trace.export.BatchSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.io.FileOutputStream;
import java.io.IOException;

/**
 * The service's own OpenTelemetry SDK. Its spans go to the OTLP base URL in the system property
 * {@code demo.endpoint}, and to the file in {@code demo.file}.
 */
final class OwnTracing {
  private OwnTracing() {}

  static SdkTracerProvider start(String service) throws IOException {
    SdkTracerProviderBuilder tracing =
        SdkTracerProvider.builder()
            .addResource(Resource.builder().put("service.name", service).build());
    String endpoint = System.getProperty("demo.endpoint");
    if (endpoint != null) {
      add(tracing, OtlpHttpSpanExporter.builder().setEndpoint(endpoint + "/v1/traces").build());
    }
    String file = System.getProperty("demo.file");
    if (file != null) {
      add(tracing, OtlpStdoutSpanExporter.builder().setOutput(new FileOutputStream(file)).build());
    }
    if (endpoint == null && file == null) { // an SDK that has no processor makes no spans
      add(tracing, SpanExporter.composite());
    }
    return tracing.build();
  }

  private static void add(SdkTracerProviderBuilder tracing, SpanExporter exporter) {
    tracing.addSpanProcessor(BatchSpanProcessor.builder(exporter).build());
  }
}
