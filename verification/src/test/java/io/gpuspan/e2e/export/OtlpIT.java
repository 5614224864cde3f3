package io.gpuspan.e2e.export;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.GrpcReceiver;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Receiver;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Where spans go, and how the agent's options combine with OpenTelemetry's own settings. */
class OtlpIT {
  @OnEachJdk
  void standardVariablesConfigureHttp(Jdk jdk) {
    try (Receiver receiver = new HttpReceiver()) {
      runUntilDelivered(
          receiver,
          threeLaunches(jdk)
              .withoutOption("file")
              .env("OTEL_EXPORTER_OTLP_ENDPOINT", receiver.url())
              .env("OTEL_EXPORTER_OTLP_HEADERS", "x-tenant=blue,authorization=Basic%20abc")
              .env("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip")
              .env("OTEL_SERVICE_NAME", "from-otel")
              .env("OTEL_RESOURCE_ATTRIBUTES", "team=vision,service.name=loses"));

      assertThat(resourceOf(receiver.spans()))
          .containsEntry("service.name", "from-otel")
          .containsEntry("team", "vision");
      for (Receiver.Request request : receiver.requests()) {
        assertThat(request.path()).as("metrics were not asked for").isEqualTo("/v1/traces");
        assertThat(request.headers())
            .containsEntry("content-type", "application/x-protobuf")
            .containsEntry("content-encoding", "gzip")
            .containsEntry("x-tenant", "blue")
            .containsEntry("authorization", "Basic abc");
      }
    }
  }

  @OnEachJdk
  void standardPropertiesConfigureGrpc(Jdk jdk) {
    try (Receiver receiver = new GrpcReceiver()) {
      runUntilDelivered(
          receiver,
          threeLaunches(jdk)
              .withoutOption("file")
              .env("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")
              .flags(
                  "-Dotel.exporter.otlp.endpoint=" + receiver.url(),
                  "-Dotel.exporter.otlp.headers=x-tenant=blue",
                  "-Dotel.resource.attributes=service.name=from-attributes"));

      assertThat(resourceOf(receiver.spans())).containsEntry("service.name", "from-attributes");
      assertThat(receiver.requests())
          .allSatisfy(request -> assertThat(request.headers()).containsEntry("x-tenant", "blue"));
    }
  }

  @OnEachJdk
  void ownSettingsWinOverStandardOnes(Jdk jdk) {
    try (Receiver chosen = new HttpReceiver();
        Receiver overruled = new HttpReceiver()) {
      runUntilDelivered(
          chosen,
          threeLaunches(jdk)
              .exportTo(chosen)
              .env("OTEL_EXPORTER_OTLP_ENDPOINT", overruled.url())
              .env("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", overruled.url() + "/v1/traces")
              .env("GPUSPAN_SERVICE", "from-gpuspan")
              .env("OTEL_SERVICE_NAME", "from-otel"));

      assertThat(resourceOf(chosen.spans())).containsEntry("service.name", "from-gpuspan");
      assertThat(overruled.requests()).isEmpty();
    }
  }

  @OnEachJdk
  void fileAndEndpointGetTheSameSpans(Jdk jdk) {
    try (Receiver receiver = new HttpReceiver()) {
      Result result =
          runUntilDelivered(receiver, threeLaunches(jdk).option("endpoint", receiver.url() + "/"));

      assertThat(resourceOf(result.spans()).get("service.name")).asString().endsWith("Workload");
      assertThat(receiver.spans().stream().map(Span::id))
          .containsExactlyInAnyOrderElementsOf(result.spans().stream().map(Span::id).toList());
      assertThat(receiver.requests()).allMatch(request -> request.path().equals("/v1/traces"));
    }
  }

  @Test
  void metricsGoToTheNetworkWhenAskedFor() {
    try (Receiver receiver = new HttpReceiver()) {
      runUntilDelivered(
          receiver, threeLaunches(Jdk.JDK17).exportTo(receiver).option("metrics", true));

      assertThat(receiver.metrics().named("gpu.kernel.duration").count()).isEqualTo(3);
    }
  }

  @OnEachJdk
  void plainHttpDoesNotLoadOkHttp(Jdk jdk) {
    try (Receiver receiver = new HttpReceiver()) {
      Result result =
          runUntilDelivered(
              receiver,
              threeLaunches(jdk)
                  .exportTo(receiver)
                  .option("metrics", true)
                  .flags("-Xlog:class+load:file=classes"));

      assertThat(receiver.metrics().named("gpu.kernel.duration").count()).isEqualTo(3);
      assertThat(Folders.read(result.folder().resolve("classes")).lines())
          .anyMatch(line -> line.contains("NativeSocket"))
          .noneMatch(line -> line.contains("okhttp"));
    }
  }

  @Test
  void aProxyIsObeyed() {
    try (Receiver proxy = new HttpReceiver();
        Receiver behind = new HttpReceiver()) {
      runUntilDelivered(
          proxy,
          threeLaunches(Jdk.JDK17)
              .exportTo(behind)
              .flags(
                  "-Dhttp.proxyHost=127.0.0.1",
                  "-Dhttp.proxyPort=" + proxy.port(),
                  "-Dhttp.nonProxyHosts="));

      assertThat(behind.requests()).isEmpty();
    }
  }

  @Test
  void httpWorksWithoutTheNativeLibrary() {
    try (Receiver receiver = new HttpReceiver();
        Child child =
            threeLaunches(Jdk.JDK17).exportTo(receiver).flags("-Dgpuspan.tmpdir=absent").start()) {
      child.awaitThat("spans arrive", () -> !receiver.spans().isEmpty());

      assertThat(child.await().assertSuccess().stderr()).contains("tracing the Java layer only");
    }
  }

  @OnEachJdk
  void aDisabledSdkExportsNothing(Jdk jdk) {
    try (Receiver receiver = new HttpReceiver()) {
      Result result =
          threeLaunches(jdk)
              .option("endpoint", receiver.url())
              .env("OTEL_SDK_DISABLED", true)
              .run()
              .assertSuccess();

      assertThat(result.stdout()).isEqualTo("done first:3\n");
      assertThat(receiver.requests()).isEmpty();
      assertThat(result.spans()).isEmpty();
    }
  }

  /** strace fails each connection, so that even a faulty agent could reach nobody's collector. */
  @OnEachJdk
  void aFileAloneSendsNothingToTheNetwork(Jdk jdk) {
    Result result =
        runUntil(
            Child::spans,
            threeLaunches(jdk)
                .launcher("strace", "--follow-forks", "--seccomp-bpf", "--output=calls")
                .launcher("--trace=connect,bind,execve", "--inject=connect:error=ENETUNREACH"));

    assertThat(resourceOf(result.spans())).containsKey("service.name");
    assertThat(Folders.read(result.folder().resolve("calls")))
        .contains("execve(")
        .doesNotContain("AF_INET");
  }

  private static Jvm threeLaunches(Jdk jdk) {
    return Jvm.app(jdk, Workload.class, "first:3");
  }

  private static Result runUntilDelivered(Receiver receiver, Jvm jvm) {
    return runUntil(child -> receiver.spans(), jvm);
  }

  /** Does not rely on the last flush, whose time limit a busy machine can pass. */
  private static Result runUntil(Function<Child, Spans> delivered, Jvm jvm) {
    try (Child child = jvm.start()) {
      child.awaitThat("the kernels arrive", () -> delivered.apply(child).named("first").size() > 2);
      Result result = child.await().assertSuccess();
      assertThat(result.stdout()).isEqualTo("done first:3\n");
      assertThat(result.notices()).isEmpty();
      return result;
    }
  }

  /** Checks that all three launches arrived, and returns their resource. */
  private static Map<String, Object> resourceOf(Spans spans) {
    Spans kernels = spans.assertContract().layer("device").named("first");
    assertThat(kernels).hasSize(3);
    return kernels.get(0).resource();
  }
}
