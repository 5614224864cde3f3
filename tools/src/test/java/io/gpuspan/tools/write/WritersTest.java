package io.gpuspan.tools.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.gpuspan.model.Event;
import io.gpuspan.model.EventSink;
import io.gpuspan.tools.read.Fixtures;
import io.gpuspan.tools.read.Reading;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class WritersTest {
  private interface Writer {
    EventSink to(OutputStream out) throws IOException;
  }

  static final List<String> LOGS =
      List.of(
          Fixtures.HIP_CALLS + Fixtures.HIP_ACTIVITY,
          Fixtures.KFD,
          Fixtures.V2_TEXT,
          Fixtures.STRACE);

  private static String write(Reading log, Writer writer) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    log.replay(writer.to(out));
    return out.toString(UTF_8);
  }

  /** Everything about the events but their ids. */
  private static List<List<Object>> facts(Reading log, String... without) {
    List<List<Object>> facts = new ArrayList<>();
    List<Long> ids = log.events.stream().map(Event::id).toList();
    for (Event event : log.events) {
      Map<String, Object> attributes = Reading.attributes(event);
      attributes.keySet().removeAll(Set.of(without));
      facts.add(
          Arrays.asList(
              event.name(),
              event.startNs(),
              event.endNs(),
              ids.indexOf(event.parent()),
              attributes,
              event.failure(),
              log.resourceOf(event)));
    }
    return facts;
  }

  @Test
  void otlpReadsBackWithoutLoss() throws IOException {
    Reading agent = Reading.of(Fixtures.OTLP);
    Reading table = Reading.of(Fixtures.V1_TABLE);

    Reading again = Reading.of(write(agent, OtlpWriter::new));

    assertThat(again.events).isEqualTo(agent.events);
    assertThat(facts(again)).isEqualTo(facts(agent));
    assertThat(facts(Reading.of(write(table, OtlpWriter::new)))).isEqualTo(facts(table));
  }

  @ParameterizedTest
  @FieldSource("LOGS")
  void textReadsBackWithItsLinks(String text) throws IOException {
    Reading log = Reading.of(text);
    String[] notWritten = {
      "gpu.kernel.grid_size", "gpu.kernel.workgroup_size", "gpu.device.name", "gpu.queue.id"
    };

    Reading again = Reading.of(write(log, RoctracerWriter::new));

    assertThat(facts(again, notWritten)).isEqualTo(facts(log, notWritten));
  }

  @Test
  void textShowsJavaCallsAsRanges() throws IOException {
    assertThat(write(Reading.of(Fixtures.OTLP), RoctracerWriter::new))
        .isEqualTo(
            """
            1700000000000003001:1700000000000009002 0:0 Blur:4:90
            1700000000000002000:1700000000000002500 90:91 clEnqueueNDRangeKernel() = CL_INVALID_VALUE :4
            1700000000000001000 90:91 3:1:"Blur.execute"
            1700000000000009900 90:91 4:1:""
            """);
  }

  @Test
  void csvReadsBackWithCountersThatOnlyLaterRowsHave() throws IOException {
    Reading log = Reading.of(Fixtures.V1_TABLE.replace(",1024,12.5,", ",1024,,"));

    String csv = write(log, RocprofCsvWriter::new);

    assertThat(csv.lines().findFirst().orElseThrow())
        .startsWith("Index,KernelName,gpu-id,")
        .endsWith(",obj,SQ_WAVES,VALUBusy,DispatchNs,BeginNs,EndNs,CompleteNs,DurationNs");
    assertThat(facts(Reading.of(csv))).isEqualTo(facts(log));
  }

  @Test
  void csvKeepsAFormulaAsTextAndInventsNoTime() throws IOException {
    Reading log = Reading.of("Index,KernelName,gpu-id\n0,\"=SUM(A1;\"\"x\"\")\",2\n");

    String csv = write(log, RocprofCsvWriter::new);

    assertThat(csv).endsWith("\n0,\"'=SUM(A1;\"\"x\"\")\",2" + ",".repeat(18) + "\n");
    assertThat(facts(Reading.of(csv))).isEqualTo(facts(log));
  }

  @Test
  void perfettoDrawsAnArrowFromEachCallToItsWorkWhicheverComesFirst() throws IOException {
    assertThat(arrows(Reading.of(Fixtures.OTLP))).containsExactly("clEnqueueNDRangeKernel → Blur");
    assertThat(arrows(Reading.of(Fixtures.HIP_CALLS, Fixtures.HIP_ACTIVITY)))
        .containsExactly(
            "hipMemcpy → copy host→device",
            "hipLaunchKernel → ns::blur<2, 3>(float*, int)",
            "hipMemcpy → copy device→host");
  }

  @Test
  void perfettoGivesOverlappingKernelsTheirOwnTracks() throws IOException {
    Reading log =
        Reading.of(
            """
            2000000000:2000001500 0:0 a:0:1
            2000001000:2000003000 0:0 b:0:1
            2000002000:2000002001 0:0 c:0:1
            """);

    List<Map<String, String>> slices = phase(traceEvents(log), "X");

    assertThat(slices)
        .extracting(slice -> slice.get("dur"))
        .containsExactly("1.500", "2.000", "0.001");
    assertThat(slices.get(0).get("tid"))
        .isEqualTo(slices.get(2).get("tid"))
        .isNotEqualTo(slices.get(1).get("tid"));
  }

  private static List<String> arrows(Reading log) throws IOException {
    List<Map<String, String>> events = traceEvents(log);
    Map<String, String> slices = new HashMap<>();
    phase(events, "X").forEach(slice -> slices.put(place(slice), slice.get("name")));
    Map<String, String> ends = new HashMap<>();
    phase(events, "f").forEach(end -> ends.put(end.get("id"), slices.get(place(end))));
    return phase(events, "s").stream()
        .map(start -> slices.get(place(start)) + " → " + ends.get(start.get("id")))
        .toList();
  }

  private static String place(Map<String, String> event) {
    return event.get("pid") + ":" + event.get("tid") + "@" + event.get("ts");
  }

  private static List<Map<String, String>> phase(List<Map<String, String>> events, String phase) {
    return events.stream().filter(event -> phase.equals(event.get("ph"))).toList();
  }

  /** Returns the plain members of each element of {@code traceEvents}. */
  private static List<Map<String, String>> traceEvents(Reading log) throws IOException {
    List<Map<String, String>> events = new ArrayList<>();
    try (JsonParser json = new JsonFactory().createParser(write(log, PerfettoWriter::new))) {
      for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
        boolean inEvent = json.getParsingContext().getNestingDepth() == 3;
        if (inEvent && token == JsonToken.START_OBJECT) {
          events.add(new HashMap<>());
        } else if (inEvent && token.isScalarValue()) {
          events.get(events.size() - 1).put(json.currentName(), json.getText());
        }
      }
    }
    return events;
  }
}
