package io.gpuspan.e2e.prometheus;

import static io.gpuspan.demo.prometheus.LocalPrometheus.freePort;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.gpuspan.demo.TenantService;
import io.gpuspan.demo.prometheus.Dashboard;
import io.gpuspan.demo.prometheus.LocalPrometheus;
import io.gpuspan.demo.prometheus.LocalPrometheus.Sample;
import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A real Prometheus, with the shipped rules, scrapes JVMs and answers the dashboard's queries. */
class PrometheusIT {
  private static final Pattern LABEL_VALUES = Pattern.compile("label_values\\((.+), (\\w+)\\)");

  private LocalPrometheus prometheus;

  /** The service's collector refuses its spans, so that there are losses too. */
  @Test
  void eachQueryOfTheDashboardGetsDataAndAHangFiresTheAlert() throws Exception {
    String served = "127.0.0.1:" + freePort();
    String labelled = "127.0.0.1:" + freePort();
    String frozen = "127.0.0.1:" + freePort();
    try (LocalPrometheus started = start(served, labelled, frozen);
        HttpReceiver refusing = new HttpReceiver().answer(400, Duration.ZERO);
        Child service =
            app(TenantService.class.getName(), served)
                .option("by", "tenant")
                .option("endpoint", refusing.url())
                .flags("-Ddemo.file=application.jsonl")
                .start();
        Child odd =
            app(ScrapedApp.class.getName(), labelled, "baggage")
                .option("by", "tenant.id+tenant_id+__name__+job")
                .start();
        Child pinned = app("io.gpuspan.e2e.incident.StallApp", frozen, "pinned").start()) {
      prometheus = started;
      Dashboard dashboard = Dashboard.read(Folders.ROOT.resolve("dashboards/gpuspan.json"));
      assertPanelsGetData(dashboard, service);
      assertMenusHaveChoices(dashboard);
      assertExemplarsLeadToKernels(dashboard, service);
      assertLabelsStayText(labelled, odd);
      await(service, alert("GpuSpansLost", served));

      assertThat(prometheus.query(alert("GpuStall", served))).isEmpty();
      service.send("");
      await(service, alert("GpuStall", served));

      // This one's hang has stopped every thread that allocates.
      pinned.awaitThat("it is told", () -> pinned.stderr().contains("The JVM is held up too"));
      await(pinned, "gpuspan_scrape_partial{instance='" + frozen + "'} and gpu_stalls == 1");
      await(pinned, alert("GpuStall", frozen));
    }
  }

  @Test
  void theDemoShowsThePanelsAndTheAlert() {
    String path = Folders.installed("prometheus").resolve("usr/bin") + ":" + System.getenv("PATH");
    Path script = Folders.ROOT.resolve("scripts/demo");
    try (Child demo = Child.start(Map.of("PATH", path), script, "--no-build", "--prometheus")) {
      demo.awaitLine("Prometheus:");
      List<ProcessHandle> children =
          ProcessHandle.of(demo.pid()).orElseThrow().descendants().toList();

      assertThat(demo.await().assertSuccess().stdout())
          .containsSubsequence("by request", "POST /embed", "by tenant", "acme", "Memory by line")
          .contains("TenantService.java:", "has not been run in Grafana", "alertname=GpuStall");
      assertThat(children).hasSize(2).noneMatch(ProcessHandle::isAlive);
    }
  }

  private void assertPanelsGetData(Dashboard dashboard, Child service) {
    List<String> legends = new ArrayList<>();
    for (Dashboard.Panel panel : dashboard.graphs()) {
      assertThat(panel.targets()).as(panel.title()).isNotEmpty();
      for (Dashboard.Target target : panel.targets()) {
        // Only the stalls may all be 0.
        String least = panel.title().equals("Stalls") ? ">= 0" : "> 0";
        for (Sample sample : await(service, "(" + target.expr() + ") " + least)) {
          legends.add(panel.title() + ": " + target.legend(sample.metric()));
        }
      }
    }
    assertThat(legends)
        .contains(
            "Device time by kernel: embed",
            "Device time by request: POST /embed",
            "Device time by tenant: globex",
            "Errors: CL_INVALID_VALUE",
            "Lost spans: export_failed")
        .anyMatch(legend -> legend.matches("Memory by line: TenantService.java:\\d+"));
  }

  private void assertMenusHaveChoices(Dashboard dashboard) {
    for (Dashboard.Variable menu : dashboard.templating().list()) {
      Matcher values = LABEL_VALUES.matcher(menu.query());
      if (values.matches()) {
        assertThat(texts("label/" + values.group(2) + "/values", values.group(1))).isNotEmpty();
      } else if (menu.type().equals("query")) {
        String wanted = menu.regex().substring(1, menu.regex().length() - 1);
        assertThat(texts("labels", menu.query().replaceAll("^label_names\\(|\\)$", "")))
            .filteredOn(name -> name.matches(wanted))
            .contains("tenant")
            .doesNotContain("__name__", "gpuspan_request");
      }
    }
  }

  private void assertExemplarsLeadToKernels(Dashboard dashboard, Child service) {
    String query =
        dashboard.graphs().stream()
            .flatMap(panel -> panel.targets().stream())
            .filter(Dashboard.Target::exemplar)
            .findAny()
            .orElseThrow()
            .expr();
    JsonObject ids =
        prometheus.get("query_exemplars", "query", query).getAsJsonArray().asList().stream()
            .map(JsonElement::getAsJsonObject)
            .filter(series -> series.get("seriesLabels").toString().contains("\"embed\""))
            .map(series -> series.getAsJsonArray("exemplars").get(0).getAsJsonObject())
            .findAny()
            .orElseThrow()
            .getAsJsonObject("labels");
    service.awaitThat(
        "the file has the span " + ids,
        () ->
            !service
                .spans()
                .layer("device")
                .named("embed")
                .where(span -> span.traceId().equals(ids.get("trace_id").getAsString()))
                .where(span -> span.id().equals(ids.get("span_id").getAsString()))
                .isEmpty());
  }

  private void assertLabelsStayText(String instance, Child child) {
    String launches = "gpu_request_launches_total{instance='" + instance + "'}";
    await(child, "sum(" + launches + ") == 5");
    assertThat(prometheus.query(launches + " > 0"))
        .extracting(
            sample -> sample.metric().get("tenant_id"),
            sample -> sample.metric().get("key__name__"),
            sample -> sample.metric().get("exported_job"),
            Sample::number)
        .containsExactlyInAnyOrder(
            tuple(ScrapedApp.ODD, null, null, 1.0),
            tuple("same", null, null, 2.0),
            tuple(null, "gpu_stalls", null, 1.0),
            tuple(null, null, "theirs", 1.0));
  }

  private Stream<String> texts(String path, String selector) {
    return prometheus.get(path, "match[]", selector).getAsJsonArray().asList().stream()
        .map(JsonElement::getAsString);
  }

  private List<Sample> await(Child scraped, String query) {
    AtomicReference<List<Sample>> result = new AtomicReference<>();
    scraped.awaitThat(
        "Prometheus has " + query,
        () -> {
          result.set(prometheus.query(query));
          return !result.get().isEmpty();
        });
    return result.get();
  }

  private static String alert(String name, String instance) {
    return "ALERTS{alertname='" + name + "', alertstate='firing', instance='" + instance + "'}";
  }

  private static LocalPrometheus start(String... targets) throws Exception {
    return new LocalPrometheus(
        Folders.installed("prometheus").resolve("usr/bin/prometheus"),
        Folders.ROOT.resolve("alerts/gpuspan.rules.yml"),
        Folders.fresh("prometheus"),
        targets);
  }

  /** They are killed, which would leave a private flight recorder behind. */
  private static Jvm app(String main, String address, Object... arguments) {
    return Jvm.app(Jdk.JDK17, main, arguments)
        .withOpenTelemetry()
        .option("prometheus", address)
        .option("recorder", "recorder.gpuspan")
        .option("stall", "3s");
  }
}
