package io.gpuspan.tools.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The spans of {@link Fixtures#OTLP} as other tools give them back. */
class DownloadsTest {
  private static final String JAEGER =
      """
      {"data":[{"traceID":"8448eb211c80319c","spans":[
        {"traceID":"8448eb211c80319c","spanID":"d1","operationName":"Blur","references":[
           {"refType":"FOLLOWS_FROM","traceID":"0af7651916cd43dd8448eb211c80319c","spanID":"e1"},
           {"refType":"CHILD_OF","traceID":"8448eb211c80319c","spanID":"f0000000000000a1"}],
         "startTime":1700000000000003,"duration":6,"processID":"p2","warnings":null,"logs":[],"tags":[
           {"key":"gpu.layer","type":"string","value":"device"},
           {"key":"gpu.kernel.name","type":"string","value":"42"},
           {"key":"gpu.kernel.grid_size","type":"string","value":"[64,2]"},
           {"key":"gpu.program.hash","type":"int64","value":"9007199254740993"},
           {"key":"gpu.queue.wait_ns","type":"string","value":"70"},
           {"key":"gpu.counter.Busy","type":"float64","value":0.5},
           {"key":"otel.scope.name","type":"string","value":"gpuspan"},
           {"key":"otel.status_description","type":"string","value":"refused"},
           {"key":"error","type":"bool","value":true}]}],
       "processes":{"p1":{"serviceName":"other"},
         "p2":{"serviceName":"shop","tags":[{"key":"process.pid","type":"int64","value":90}]}}}],
       "total":0,"errors":null}
      """;

  @Test
  void jaegersTagsBecomeFieldsAndAttributes() throws IOException {
    Reading log = Reading.of(JAEGER);

    Event kernel = log.one("Blur");
    assertThat(kernel)
        .extracting(
            Event::traceId, Event::parent, Event::startNs, Event::durationNs, Event::failure)
        .containsExactly(
            "00000000000000008448eb211c80319c",
            0xf0000000000000a1L,
            Reading.START_NS + 3000,
            6000L,
            "refused");
    assertThat(kernel.links())
        .extracting(Event.Link::traceId)
        .containsExactly("0af7651916cd43dd8448eb211c80319c");
    assertThat(log.attributes("Blur"))
        .hasSize(6)
        .containsEntry("gpu.kernel.name", "42")
        .containsEntry("gpu.kernel.grid_size", List.of(64L, 2L))
        .containsEntry("gpu.program.hash", 9007199254740993L)
        .containsEntry("gpu.queue.wait_ns", 70L)
        .containsEntry("gpu.counter.Busy", 0.5);
    assertThat(log.resourceOf(kernel).get(Keys.SERVICE_NAME)).isEqualTo("shop");
    assertThat(log.resourceOf(kernel).get(Keys.PROCESS_ID)).isEqualTo(90);
    String bare = JAEGER.substring("{\"data\":[".length(), JAEGER.lastIndexOf("],"));
    assertThat(Reading.of(bare).events).isEqualTo(log.events);
  }

  @Test
  void temposFormsAndArraysHoldTheSameSpans() throws IOException {
    String base64 =
        Fixtures.OTLP
            .replace("0af7651916cd43dd8448eb211c80319c", "CvdlGRbNQ92ESOshHIAxnA==")
            .replace("f0000000000000a1", "8AAAAAAAAKE=");
    for (String text :
        List.of(
            base64.replace("resourceSpans", "batches"),
            "{\"metrics\":{\"inspectedBytes\":\"9\"},\"trace\":" + base64 + "}",
            "{\"result\":" + Fixtures.OTLP + "}",
            Fixtures.OTLP
                .replace("resourceSpans", "batches")
                .replace("scopeSpans", "instrumentationLibrarySpans")
                .replaceAll("\"(17\\d{17})\"", "$1"),
            "[" + Fixtures.OTLP + ",{\"resourceLogs\":[]}]")) {
      for (String saved : List.of(text, text.replace("{", "{\r\n  ").replace("[", "[\r\n"))) {
        assertThat(Reading.of(saved).events).as(saved).isEqualTo(Reading.of(Fixtures.OTLP).events);
      }
    }
  }

  @Test
  void aDownloadBesideTheAgentsFileCountsOnce() throws IOException {
    Reading log = Reading.of(Fixtures.OTLP, JAEGER.replace("\"8448eb", "\"0af7651916cd43dd8448eb"));

    assertThat(log.named("Blur")).hasSize(1);
  }
}
