package io.gpuspan.tools.report;

import static io.gpuspan.tools.report.Trace.MIB;
import static io.gpuspan.tools.report.Trace.MS;
import static io.gpuspan.tools.report.Trace.US;
import static io.gpuspan.tools.report.Trace.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.requests.Part;
import io.gpuspan.tools.report.requests.Rest;
import io.gpuspan.tools.report.tables.Table.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RequestsTest {
  private final Trace trace = new Trace();

  private static List<Object> split(Row request) {
    return Stream.of(Part.values()).map(part -> request.get(part.column)).toList();
  }

  private Row onlyRequest() {
    List<Row> slowest = rows(Trace.report(trace), "slowest_requests");
    assertThat(slowest).hasSize(1);
    return slowest.get(0);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void eachMomentGoesToTheFirstPartUnderWayInAnyOrderOfSpans(int seed) {
    Random random = new Random(seed);
    int length = 100_000;
    long origin = trace.now;
    List<BitSet> under = Stream.generate(BitSet::new).limit(5).toList();
    Trace.Span request =
        trace.request(
            "GET /",
            () -> {
              for (int i = 0; i < 60; i++) {
                int part = List.of(0, 1, 3, 4).get(i % 4);
                Trace.Span span =
                    switch (part) {
                      case 0 -> trace.launch(1, "k", 0);
                      case 1 -> trace.copy(2, "host_to_device", 1, 0);
                      case 3 ->
                          trace
                          .new Span(
                              trace.call(3, Operation.OTHER, "c", 0),
                              Layer.API,
                              Operation.BUILD,
                              "b",
                              0);
                      default -> trace.pause(0);
                    };
                int start = random.nextInt(length + 2000) - 1000;
                int wait = random.nextInt(3000);
                span.start = origin + start;
                span.duration = random.nextInt(3000);
                under.get(part).set(Math.max(0, start), Math.max(0, start + (int) span.duration));
                if (part < 2) {
                  span.with(Keys.QUEUE_WAIT_NS, (long) wait);
                  under.get(2).set(Math.max(0, start - wait), Math.max(0, start));
                }
              }
            });
    request.duration = length;
    Collections.shuffle(trace.spans, random);

    List<Object> expected = new ArrayList<>();
    BitSet rest = new BitSet();
    rest.set(0, length);
    for (BitSet part : under) {
      part.and(rest);
      rest.andNot(part);
      expected.add((long) part.cardinality());
    }
    expected.addAll(Arrays.asList(null, (long) rest.cardinality()));
    assertThat(split(onlyRequest())).isEqualTo(expected);

    BitSet calls = new BitSet();
    for (Trace.Span span : trace.spans) {
      if (span.layer == Layer.JAVA || span.layer == Layer.API) {
        long start = span.start - origin;
        calls.set((int) Math.max(0, start), (int) Math.max(0, start + span.duration));
      }
    }
    BitSet inCalls = (BitSet) rest.clone();
    inCalls.and(calls);
    assertThat(rest(onlyRequest()))
        .containsExactly(
            0L,
            (long) rest.cardinality() - inCalls.cardinality(),
            (long) inCalls.cardinality(),
            0L);
  }

  private static List<Object> rest(Row request) {
    return Stream.of(Rest.values()).map(part -> request.get(part.column)).toList();
  }

  private Report withPauses(String service, List<Interval.Pause> pauses) throws IOException {
    Reporter reporter = new Reporter();
    trace.feed(reporter);
    reporter.interval(
        Attributes.builder().put(Keys.SERVICE_NAME, service).build(),
        new Interval(0, 1, List.of(), List.of(), List.of(), List.of(), pauses, Map.of()));
    return reporter.report();
  }

  private Interval.Pause pause(long ns) {
    trace.now += ns;
    return new Interval.Pause(trace.now - ns, trace.now);
  }

  @Test
  void splitsTheRestAndCountsEachPauseOfItsOwnProcessOnce() throws IOException {
    List<Interval.Pause> pauses = new ArrayList<>(List.of(pause(50 * MS)));
    trace.request(
        "GET /",
        () -> {
          pauses.add(pause(10 * MS));
          trace.now += MS;
          trace.call(1, Operation.ALLOC, "clCreateBuffer", 300 * US);
          trace.now += 2 * MS;
          pauses.add(new Interval.Pause(trace.pause(20 * MS).start, trace.now));
          trace.launch(2, "k", 7 * MS);
          trace.now += 4 * MS;
          pauses.add(new Interval.Pause(pause(40 * MS).startNs(), trace.now + 9 * MS));
        });
    Collections.reverse(pauses);

    Row request = rows(withPauses("app", pauses), "slowest_requests").get(0);
    assertThat(split(request)).containsExactly(7 * MS, 0L, 5 * US, 0L, 70 * MS, null, 7301 * US);
    assertThat(rest(request)).containsExactly(MS, 2 * MS, 301 * US, 4 * MS);
    assertThat(rest(rows(withPauses("other", pauses), "slowest_requests").get(0)))
        .containsExactly(11 * MS, 2 * MS, 301 * US, 44 * MS);
  }

  @Test
  void aCallerIsHeldUpOnlyByPausesWhileItsCalleeServesIt() throws IOException {
    List<Interval.Pause> pauses = new ArrayList<>();
    trace.request(
        "caller",
        () -> {
          pauses.add(pause(10 * MS));
          trace.request(
              "callee",
              () -> {
                trace.summary(1, MS);
                pauses.add(pause(3 * MS));
              });
          pauses.add(pause(10 * MS));
        });
    List<Row> requests = rows(withPauses("app", pauses), "slowest_requests");
    assertThat(requests)
        .extracting(row -> row.get(Column.REQUEST_GC))
        .containsExactly(3 * MS, 3 * MS);
    assertThat(rest(requests.get(0))).containsOnlyNulls();
  }

  @Test
  void namesTheRequestsAtTheMedianThe99thPercentileAndTheTop() {
    List<Trace.Span> requests = new ArrayList<>();
    for (long i = 1; i <= 200; i++) {
      long kernelNs = i * MS;
      requests.add(trace.request("GET /blur", () -> trace.launch(1, "blur", kernelNs)));
      trace.request("GET /health", () -> trace.now += MS);
    }
    Report report = Trace.report(trace);

    assertThat(rows(report, "requests"))
        .extracting(
            row -> row.get(Column.REQUEST),
            row -> row.get(Column.COUNT),
            row -> row.get(Column.P99))
        .containsExactly(tuple("GET /blur", 200L, 198 * MS + 5 * US));
    assertThat(rows(report, "request_time"))
        .extracting(
            row -> row.get(Column.AT),
            row -> row.get(Column.REQUEST_KERNELS),
            row -> row.get(Column.TRACE_ID))
        .containsExactly(
            tuple("p50", 100 * MS, requests.get(99).event().traceId()),
            tuple("p99", 198 * MS, requests.get(197).event().traceId()));
    assertThat(rows(report, "slowest_requests"))
        .extracting(row -> row.get(Column.REQUEST_KERNELS))
        .containsExactly(200 * MS, 199 * MS, 198 * MS, 197 * MS, 196 * MS);
    assertThat(report.spans()).containsEntry(Layer.DEVICE, 200L).containsEntry(Layer.BATCH, 1L);
  }

  @Test
  void workCountsForEachRequestAboveItAndForNoSibling() {
    trace.request(
        "checkout",
        () -> {
          trace.request(
              "score",
              () -> trace.request("inner", () -> trace.launch(1, "k", 3 * MS)).isEntry = false);
          trace.request("resize", () -> trace.launch(2, "k", 4 * MS));
        });
    assertThat(rows(Trace.report(trace), "slowest_requests"))
        .extracting(row -> row.get(Column.REQUEST), row -> row.get(Column.REQUEST_KERNELS))
        .containsExactly(
            tuple("checkout", 7 * MS), tuple("resize", 4 * MS), tuple("score", 3 * MS));
  }

  @Test
  void summariesCountAndATracedRequestStandsInForASummarisedOne() {
    for (int i = 0; i < 97; i++) {
      trace.request("GET /", () -> trace.summary(3, 10 * MS).with(Keys.SUMMARY_COPY_BYTES, MIB));
    }
    trace.request("GET /", () -> trace.launch(1, "k", 10_500 * US));
    for (int i = 0; i < 2; i++) {
      trace.request("GET /", () -> trace.summary(3, 50 * MS)).duration += MS;
    }
    Report report = Trace.report(trace);

    Row kind = rows(report, "requests").get(0);
    assertThat(
            Stream.of(Column.COUNT, Column.SUMMARISED, Column.LAUNCHES, Column.BYTES, Column.P50)
                .map(kind::get))
        .containsExactly(100L, 99L, 298L, 97 * MIB, 10 * MS);
    assertThat(rows(report, "request_time").get(0).get(Column.REQUEST_KERNELS))
        .isEqualTo(10_500 * US);
    assertThat(split(rows(report, "request_time").get(1)))
        .containsExactly(null, null, null, null, null, 50 * MS, MS);
    assertThat(rows(report, "totals"))
        .extracting(row -> row.get(Column.LAUNCHES), row -> row.get(Column.GPU_TIME))
        .containsExactly(tuple(298L, null), tuple(1L, 10_500 * US), tuple(297L, null));
  }

  @Test
  void withoutTheDevicesTimesAWaitIsNotCalledTheRest() {
    trace.request("GET /", () -> trace.call(1, Operation.SYNC, "cudaDeviceSynchronize", 9 * MS))
            .duration =
        10 * MS;
    assertThat(split(onlyRequest()))
        .containsExactly(null, null, null, null, null, 9 * MS + US, MS - US);
  }

  @Test
  void aRequestThatSamplingLeftNoSignOfHasNoSplit() {
    trace.sample("off").request("GET /", () -> trace.launch(1, "k", 9 * MS));
    trace.request("GET /", () -> trace.now += MS);
    assertThat(split(rows(Trace.report(trace), "request_time").get(0))).containsOnlyNulls();
  }

  @Test
  void saysWhenTheApplicationsSpansAreOfAnotherRun() {
    trace.launch(1, "k", MS);
    trace.request("GET /", () -> trace.now += MS);
    assertThat(Trace.report(trace).notes())
        .singleElement()
        .asString()
        .contains("no GPU work beneath");
  }

  @Test
  void aRequestFromBeforeTheFirstGpuSpanHasNoSplitAndOneBetweenTwoDidNoGpuWork() {
    trace.spans.clear();
    trace.request("GET /", () -> trace.now += 9 * MS);
    trace.request("GET /", () -> trace.launch(1, "k", MS));
    trace.request("GET /", () -> trace.now += 8 * MS);
    trace.request("GET /", () -> trace.launch(1, "k", MS));
    Report report = Trace.report(trace);
    assertThat(split(rows(report, "slowest_requests").get(0))).containsOnlyNulls();
    assertThat(rows(report, "slowest_requests").get(1).get(Column.REQUEST_REST)).isEqualTo(8 * MS);
    assertThat(report.notes()).singleElement().asString().contains("do not reach 1 request");
  }
}
