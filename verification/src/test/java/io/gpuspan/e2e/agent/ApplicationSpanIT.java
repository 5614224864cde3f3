package io.gpuspan.e2e.agent;

import static io.gpuspan.e2e.agent.Lines.next;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Spans;
import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.SpanProcessor;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.nio.file.Path;
import java.util.List;
import org.jocl.CL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApplicationSpanIT {
  private static final Path NEIGHBOURS = Folders.TARGET.resolve("lib-neighbours");
  private static final String TRACE = "fedcba98765432100123456789abcdef";
  private static final String SPAN = "f123456789abcdef";

  /** Uses the GPU before it has loaded the OpenTelemetry API, and then inside spans. */
  static final class App {
    public static void main(String[] arguments) {
      Device device = Device.open();
      next("before");
      CL.clFinish(device.queue());
      if (List.of(arguments).contains("own SDK")) {
        OwnSdk.install();
      }
      Requests.serve(device);
      next("after");
      CL.clFinish(device.queue());
    }
  }

  static final class OwnSdk {
    /** Throws if anything has touched the global before. */
    static void install() {
      SpanProcessor discard = SimpleSpanProcessor.create(SpanExporter.composite());
      OpenTelemetrySdk.builder()
          .setTracerProvider(SdkTracerProvider.builder().addSpanProcessor(discard).build())
          .buildAndRegisterGlobal();
    }
  }

  @SuppressWarnings("try")
  static final class Requests {
    static void serve(Device device) {
      try (Scope remote = remote(TraceFlags.getSampled()).makeCurrent()) {
        next("remote");
        CL.clFinish(device.queue());
        Span own = GlobalOpenTelemetry.getTracer("app").spanBuilder("request").startSpan();
        try (Scope inner = own.makeCurrent()) {
          next("own");
          CL.clFinish(device.queue());
        }
        own.end();
        System.out.print(own.getSpanContext().getSpanId());
      }
      try (Scope remote = remote(TraceFlags.getDefault()).makeCurrent()) {
        next("unsampled");
        CL.clFinish(device.queue());
      }
    }

    private static Span remote(TraceFlags flags) {
      String id = flags.isSampled() ? SPAN : "0000000000000001";
      return Span.wrap(
          SpanContext.create(
              TRACE, id, flags, TraceState.builder().put("vendor", "x").put("ot", "th:0").build()));
    }
  }

  @OnEachJdk
  void workJoinsTheSpansOfTheApplicationsOwnSdk(Jdk jdk) {
    Result result = check(Jvm.app(jdk, App.class, "own SDK").withOpenTelemetry());

    assertThat(result.stdout()).isNotEqualTo(SPAN);
  }

  @Test
  void theFirstStableApiWorksToo() {
    check(
        Jvm.app(Jdk.JDK17, App.class)
            .classPath(
                NEIGHBOURS.resolve("opentelemetry-api.jar"),
                NEIGHBOURS.resolve("opentelemetry-context.jar")));
  }

  @ParameterizedTest
  @CsvSource({"JDK17, true", "JDK25, false"})
  void workJoinsTheSpansOfTheOfficialAgentInEitherOrder(Jdk jdk, boolean officialFirst) {
    try (HttpReceiver official = new HttpReceiver();
        HttpReceiver ours = new HttpReceiver()) {
      String flag = "-javaagent:" + NEIGHBOURS.resolve("opentelemetry-javaagent.jar");
      Jvm jvm =
          Jvm.app(jdk, App.class)
              .withOpenTelemetry()
              .option("endpoint", ours.url())
              .env("OTEL_EXPORTER_OTLP_ENDPOINT", official.url())
              .flags("-XX:TieredStopAtLevel=1");
      Result result = check(officialFirst ? jvm.flagsBeforeAgent(flag) : jvm.flags(flag));

      assertThat(official.spans().names()).as("none for our exports").containsExactly("request");
      assertThat(official.spans().single().id()).isEqualTo(result.stdout());
      assertThat(ours.spans().named("CL.clFinish")).hasSize(4);
    }
  }

  private static Result check(Jvm jvm) {
    Result result = jvm.run().assertSuccess();
    Spans all = result.spans().assertContract(SPAN, result.stdout());
    Labelled spans = new Labelled(all);

    assertThat(result.notices()).isEmpty();
    assertThat(spans.one("remote").root().parentId()).isEqualTo(SPAN);
    assertThat(spans.one("own").root().parentId()).isEqualTo(result.stdout());
    assertThat(spans.one("own").children().single().traceId()).isEqualTo(TRACE);
    // The official agent turns the order round when it takes a span over.
    assertThat(all)
        .allSatisfy(
            span ->
                assertThat(span.proto().getTraceState())
                    .matches(
                        span.traceId().equals(TRACE) ? "ot=th:0,vendor=x|vendor=x,ot=th:0" : ""));
    assertThat(spans.all("unsampled")).isEmpty();
    assertThat(spans.one("before").root().parentId()).isEmpty();
    assertThat(spans.one("after").root().parentId()).isEmpty();
    return result;
  }
}
