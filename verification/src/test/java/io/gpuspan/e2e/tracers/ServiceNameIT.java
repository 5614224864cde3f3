package io.gpuspan.e2e.tracers;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.ReportJson;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.opencl.Libraries;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The name in the resource of the application's own SDK. */
class ServiceNameIT {
  /** Warms up, awaits a line, builds an SDK for each argument, works, and awaits the end. */
  static final class App {
    public static void main(String[] services) throws IOException {
      Work.launch(Work.NO_SPAN);
      int unused = System.in.read();
      for (String service : services) {
        Sdk.named(service).close();
      }
      Work.launch(Work.NO_SPAN);
      System.in.readAllBytes();
    }
  }

  @Test
  void aNameThatComesAfterTheFirstExportIsTakenAndTheProcessStaysOne() {
    Result run;
    try (Child child = app("unknown_service:java", "shop").withMetrics().start()) {
      child.awaitThat("the warm-up is exported", () -> !child.spans().layer("device").isEmpty());
      child.send("");
      child.awaitThat(
          "the flight recorder has the name",
          () -> Jvm.command(Jdk.JDK17, "status", child.pid()).run().stdout().contains("shop"));
      run = child.await().assertSuccess();
    }

    assertThat(run.notices()).isEmpty();
    assertThat(run.spans().layer("device").get(0).resource())
        .containsEntry("service.name", App.class.getName());
    assertThat(lastName(run)).isEqualTo("shop");
    assertThat(Launches.by("request", run)).isEqualTo(Map.of("(none)", 4));
    assertThat(ReportJson.of(run.spansFile()).json().getAsJsonArray("processes"))
        .singleElement()
        .asString()
        .contains("shop");
  }

  @Test
  void settingsWin() {
    assertThat(lastName(app("shop").option("service", "option").run())).isEqualTo("option");
    assertThat(lastName(app("shop").env("OTEL_SERVICE_NAME", "env").run())).isEqualTo("env");
  }

  @Test
  void ofSeveralNamesTheFirstHolds() {
    Result run = app("shop", "till").run();

    assertThat(lastName(run)).isEqualTo("shop");
    assertThat(run.notices()).singleElement().asString().contains("several services");
  }

  private static Jvm app(Object... services) {
    return Jvm.app(Jdk.JDK17, App.class, services)
        .withOpenTelemetry()
        .flags("-Dvendor=" + Libraries.APPLICATION, "-XX:TieredStopAtLevel=1");
  }

  private static Object lastName(Result run) {
    return run.assertSuccess()
        .spans()
        .layer("device")
        .where(
            span -> span.name().equals("empty") && span.numbers("gpu.kernel.grid_size").get(0) == 4)
        .single()
        .resource()
        .get("service.name");
  }
}
