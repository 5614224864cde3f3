package io.gpuspan.bench;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.util.List;
import org.jocl.Pointer;

/** Serves requests of a few launches, each in a span. Prints the nanoseconds for a launch. */
public final class ServiceWorkload {
  private ServiceWorkload() {}

  public static void main(String[] arguments) throws InterruptedException {
    // Without a processor, the SDK gives its spans no ids.
    Tracer tracer =
        SdkTracerProvider.builder()
            .addSpanProcessor(SimpleSpanProcessor.create(SpanExporter.composite()))
            .build()
            .get("bench");
    Launcher launcher = new Launcher(1);
    Pointer noSteps = Pointer.to(new int[1]);
    Runnable work = () -> launcher.serveAndFinish(Launcher.LAUNCHES_PER_FINISH, noSteps);
    Runnable request =
        () -> {
          Span span = tracer.spanBuilder("request").startSpan();
          Context.root().with(span).wrap(work).run();
          span.end();
        };
    System.out.println(Pace.STEADY.nanosPerRound(List.of(request)) / Launcher.LAUNCHES_PER_FINISH);
  }
}
