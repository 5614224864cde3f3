package io.gpuspan.tools.report;

import static io.gpuspan.tools.report.Trace.MS;
import static io.gpuspan.tools.report.Trace.US;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.tools.compare.Comparison;
import io.gpuspan.tools.compare.ComparisonWriter;
import io.gpuspan.tools.compare.Run;
import io.gpuspan.tools.compare.Threshold;
import io.gpuspan.tools.read.document.Fields;
import io.gpuspan.tools.read.document.JsonDocument;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompareTest {
  private Random random = new Random(1);

  /** Times that scatter by 10% around a level which itself wanders, as a real machine's do. */
  private Trace launches(Trace trace, int line, String kernel, int count, long ns) {
    double level = 1;
    for (int i = 0; i < count; i++) {
      level += 0.02 * (1 - level) + 0.015 * random.nextGaussian();
      trace.launch(
          line, kernel, (long) ((double) ns * level * Math.exp(0.1 * random.nextGaussian())));
    }
    return trace;
  }

  private Trace release(int count, long blurNs, int sharpenCount) {
    return launches(
        launches(new Trace(), 10, "blur", count, blurNs), 20, "sharpen", sharpenCount, MS);
  }

  private @Nullable Double lengthRatio;

  private Comparison comparison(Trace before, Trace after) {
    Run old = new Run("before", List.of());
    Run now = new Run("after", List.of());
    before.feed(old.sink());
    after.feed(now.sink());
    return new Comparison(old.finish(), now.finish(), 0.1, lengthRatio);
  }

  private Fields compare(Trace before, Trace after) throws IOException {
    StringWriter json = new StringWriter();
    Comparison comparison = comparison(before, after);
    ComparisonWriter.json(comparison, Threshold.check(comparison, 0.1), json);
    return JsonDocument.parse(json.toString());
  }

  private static List<String> verdicts(Fields result, String table) {
    return result.list(table, Fields.class).stream()
        .map(row -> row.text("name") + " " + row.text("verdict"))
        .toList();
  }

  private static List<String> lines(Fields result) {
    return result.list("call_sites", Fields.class).stream()
        .map(
            row ->
                "%s<-%s %s"
                    .formatted(
                        row.object("site").number("line"),
                        row.object("site_before").number("line"),
                        row.text("verdict")))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10})
  void tellsARealChangeFromNoise(int seed) throws IOException {
    random = new Random(seed);
    Fields same = compare(release(1000, MS, 1000), release(1000, MS, 1000));
    assertThat(verdicts(same, "kernels")).containsExactlyInAnyOrder("blur noise", "sharpen noise");
    assertThat(same.list("regressions", String.class)).isEmpty();
    assertThat(same.list("doubts", String.class)).isEmpty();

    Fields slower = compare(release(1000, MS, 1000), release(1000, 1400 * US, 1000));
    assertThat(verdicts(slower, "kernels")).containsExactly("blur slower", "sharpen noise");
    assertThat(slower.list("regressions", String.class).get(0)).startsWith("blur went from");
  }

  @Test
  void givesExactFiguresLargestFirstWithWhatIsNewOrGone() throws IOException {
    Trace before =
        new Trace()
            .repeat(50, t -> t.launch(1, "blur", 2 * MS))
            .repeat(5, t -> t.launch(2, "old", MS));
    Trace after =
        new Trace()
            .repeat(50, t -> t.launch(1, "blur", MS))
            .repeat(8, t -> t.launch(2, "fresh", 10 * MS));
    Fields result = compare(before, after);
    assertThat(verdicts(result, "kernels")).containsExactly("fresh new", "blur faster", "old gone");
    assertThat(result.list("kernels", Fields.class))
        .map(row -> row.number("effect_ns"))
        .containsExactly(80 * MS, -50 * MS, -5 * MS);
    assertThat(result.list("regressions", String.class))
        .containsExactly(
            "CL.clEnqueueNDRangeKernel at App.java:2 went from 1.00 ms to 10.0 ms (+900.0%).",
            "The time on the device grew by 23.8%.");
    assertThat(
            ComparisonWriter.text(
                comparison(before, after), Threshold.check(comparison(before, after), 0.1), 10))
        .containsPattern("blur +faster +-50.0 ms +-50.0% +2.00 ms +1.00 ms +50 +50")
        .contains("Failed at a threshold of 10.0%");
  }

  @Test
  void oneFreakRunOrOneValueProvesNothing() throws IOException {
    Trace freak = release(100, MS, 1);
    freak.launch(10, "blur", 500 * MS);
    Trace before = release(100, MS, 0);
    before.launch(20, "sharpen", 10 * US);
    Fields result = compare(before, freak);
    assertThat(verdicts(result, "kernels")).containsExactly("blur unsure", "sharpen unsure");
    assertThat(result.list("doubts", String.class).get(0)).startsWith("blur went from");
    assertThat(result.list("regressions", String.class)).isEmpty();
  }

  @Test
  void moreLaunchesAreALongerRunOnlyWithEvidence() throws IOException {
    Fields twice = compare(release(500, MS, 0), release(1000, MS, 0));
    assertThat(verdicts(twice, "kernels")).containsExactly("blur more");
    assertThat(twice.list("regressions", String.class)).hasSize(1);
    assertThat(twice.list("notes", String.class))
        .singleElement()
        .asString()
        .contains("--length-ratio");

    Fields served = compare(requests(100), requests(300));
    assertThat(verdicts(served, "kernels")).containsExactly("k noise");
    assertThat(served.list("notes", String.class))
        .singleElement()
        .asString()
        .contains("3.00 times");

    lengthRatio = 3.0;
    Fields longer = compare(release(500, MS, 500), release(1500, MS, 1500));
    assertThat(verdicts(longer, "kernels")).allMatch(verdict -> verdict.endsWith("noise"));
    assertThat(longer.list("regressions", String.class)).isEmpty();

    lengthRatio = 0.5;
    assertThat(compare(release(500, MS, 0), release(500, MS, 0)).list("doubts", String.class))
        .singleElement()
        .asString()
        .startsWith("The time on the device may have grown");
  }

  private static Trace requests(int count) {
    return new Trace().repeat(count, t -> t.request("GET /", () -> t.launch(1, "k", MS)));
  }

  @Test
  void fewerLaunchesThatAreSlowerAreInDoubtUnlessTheLengthIsKnown() throws IOException {
    Trace before = release(1000, MS, 0);
    Trace after = release(250, 2 * MS, 0);
    assertThat(compare(before, after).list("doubts", String.class).get(0)).startsWith("blur went");
    lengthRatio = 1.0;
    assertThat(compare(before, after).list("doubts", String.class)).isEmpty();
  }

  @Test
  void aSlowdownOfTheLastFifthIsInDoubtAndOfTheLastHalfIsProven() throws IOException {
    Fields late =
        compare(release(1000, MS, 0), launches(release(800, MS, 0), 10, "blur", 200, 2300 * US));
    assertThat(late.list("doubts", String.class).get(0)).startsWith("blur went");
    Trace half = launches(release(500, MS, 0), 10, "blur", 500, 3 * MS);
    assertThat(regressions(release(1000, MS, 0), half).get(0)).startsWith("blur went");
  }

  @Test
  void moreLaunchesOfOneKernelFail() throws IOException {
    Fields busier = compare(release(500, MS, 500), release(500, MS, 1500));
    assertThat(verdicts(busier, "kernels")).containsExactly("sharpen more", "blur noise");
    assertThat(busier.list("regressions", String.class)).hasSize(1);
  }

  private static Trace program(String function, Object... linesKernelsAndTimes) {
    Trace trace = new Trace();
    trace.function = function;
    for (int i = 0; i < linesKernelsAndTimes.length; i += 3) {
      int at = i;
      trace.repeat(
          20,
          t ->
              t.launch(
                  (int) linesKernelsAndTimes[at],
                  (String) linesKernelsAndTimes[at + 1],
                  (long) linesKernelsAndTimes[at + 2]));
    }
    return trace;
  }

  @Test
  void linesThatMovedAreTheSameLines() throws IOException {
    Trace before = program("App.lambda$run$0", 10, "a", MS, 11, "a", 9 * MS, 12, "b", 3 * MS);
    assertThat(
            lines(
                compare(
                    before,
                    program("App.lambda$run$2", 11, "a", MS, 12, "a", 9 * MS, 13, "b", 6 * MS))))
        .containsExactlyInAnyOrder("13<-12 slower", "11<-10 noise", "12<-11 noise");
    assertThat(
            lines(
                compare(
                    before,
                    program("Other.renamed", 5, "b", 3 * MS, 30, "a", MS, 31, "a", 9 * MS))))
        .containsExactlyInAnyOrder("5<-12 noise", "30<-10 noise", "31<-11 noise");
    assertThat(
            lines(
                compare(
                    before,
                    program(
                        "App.lambda$run$0",
                        10,
                        "a",
                        MS,
                        11,
                        "a",
                        40 * MS,
                        12,
                        "a",
                        9 * MS,
                        13,
                        "b",
                        3 * MS))))
        .containsExactlyInAnyOrder(
            "11<-null new", "10<-null noise", "12<-11 noise", "13<-12 noise");
  }

  private Trace service(int buildEvery) {
    Trace trace = new Trace();
    for (int i = 1; i <= 120; i++) {
      boolean builds = i % buildEvery == 0;
      trace.request(
          "POST /smooth",
          () -> {
            if (builds) {
              trace.build(5, 1);
            }
            launches(trace, 10, "smooth", 1, 2 * MS);
          });
    }
    return trace;
  }

  @Test
  void findsAChangeInOneRequestOfEightAndItsPart() throws IOException {
    Fields request = compare(service(1000), service(8)).list("requests", Fields.class).get(0);
    assertThat(request.text("verdict")).isEqualTo("slower");
    assertThat(request.text("mostly_in")).isEqualTo("builds");
    assertThat(request.number("p99_after_ns")).isGreaterThan(30 * MS);
  }

  @Test
  void comparesMetricsAlone() throws IOException {
    Fields result =
        compare(
            new Trace()
                .kernelMetric("blur", 900, MS, false)
                .kernelMetric("near", 900, 1100 * US, false)
                .without(Layer.BATCH),
            new Trace()
                .kernelMetric("blur", 900, 3 * MS, false)
                .kernelMetric("near", 900, 1300 * US, false)
                .without(Layer.BATCH));
    assertThat(verdicts(result, "kernels")).containsExactly("blur slower", "near unsure");

    Fields inOneBucket =
        compare(
            new Trace().kernelMetric("k", 500, MS, false),
            new Trace().kernelMetric("k", 500, 1500 * US, false));
    assertThat(verdicts(inOneBucket, "kernels")).containsExactly("k slower");
  }

  @Test
  void aSampleAloneGivesNoVerdict() throws IOException {
    Trace sampled = release(500, 2 * MS, 100).sample("rate:5");
    Fields result = compare(release(500, MS, 500), sampled);
    assertThat(verdicts(result, "kernels")).isEmpty();
    assertThat(lines(result)).isEmpty();
    assertThat(result.list("notes", String.class))
        .singleElement()
        .asString()
        .contains("after was sampled");
    assertThat(Threshold.check(comparison(release(500, MS, 500), sampled), 0.1).obstacle())
        .isEqualTo("after has only a sample of its spans, and no profile or metrics");
  }

  @Test
  void keptSpansAreNotHeldAgainstTheMetrics() throws IOException {
    Trace after = release(100, MS, 0).sample("rate:5").kernelMetric("blur", 500, 4 * MS, false);
    Fields result = compare(release(500, MS, 0), after);
    assertThat(result.text("source_after")).isEqualTo("metrics");
    assertThat(verdicts(result, "kernels")).containsExactly("blur slower");
  }

  private List<String> regressions(Trace before, Trace after) throws IOException {
    return compare(before, after).list("regressions", String.class);
  }

  @Test
  void addedBuildsFailAJobThoughNoRowIsSlower() throws IOException {
    Trace after = release(100, MS, 0);
    LongStream.range(0, 15).forEach(hash -> after.build(5, hash));
    assertThat(regressions(release(100, MS, 0), after))
        .singleElement()
        .asString()
        .startsWith("The calls take 450 ms longer");
  }

  @Test
  void aWaitThatOnlyMovedFailsNothing() throws IOException {
    Trace before =
        new Trace()
            .repeat(
                50,
                t -> {
                  t.launch(1, "k", MS);
                  t.call(2, Operation.SYNC, "clFinish", MS);
                  t.call(3, Operation.COPY, "clEnqueueReadBuffer", 20 * US);
                });
    Trace after =
        new Trace()
            .repeat(
                50,
                t -> {
                  t.launch(1, "k", MS);
                  t.call(2, Operation.COPY, "clEnqueueReadBuffer", MS + 20 * US);
                });
    assertThat(lines(compare(before, after))).contains("2<-3 slower");
    assertThat(regressions(before, after)).isEmpty();
  }

  private Trace mix(int heavyOfTen) {
    Trace trace = new Trace();
    for (int i = 0; i < 200; i++) {
      boolean isHeavy = i % 10 < heavyOfTen;
      trace.request(isHeavy ? "heavy" : "light", () -> trace.launch(1, "k", isHeavy ? 9 * MS : MS));
    }
    return trace;
  }

  @Test
  void anotherMixOfRequestsProvesNothing() throws IOException {
    Fields result = compare(mix(3), mix(6));
    assertThat(result.list("regressions", String.class)).isEmpty();
    assertThat(result.list("doubts", String.class).get(0)).startsWith("k went");
    assertThat(result.list("notes", String.class).get(0)).contains("mix");
  }

  @Test
  void launchesThatNowFailAreNoImprovement() throws IOException {
    Trace after =
        new Trace()
            .repeat(
                100,
                t ->
                    t.call(10, Operation.LAUNCH, "clEnqueueNDRangeKernel", US)
                        .fails("CL_INVALID_VALUE"));
    assertThat(regressions(release(100, MS, 0), after))
        .containsExactly("Work now fails: clEnqueueNDRangeKernel with CL_INVALID_VALUE.");
    assertThat(Threshold.check(comparison(release(100, MS, 0), after), 0.1).obstacle())
        .contains("no kernel");
  }

  @Test
  void aRecurringTailAndAWideGapInTwoValuesAreProven() throws IOException {
    Trace tail = new Trace();
    for (int i = 0; i < 6; i++) {
      launches(tail, 10, "blur", 166, MS).launch(10, "blur", 200 * MS);
    }
    assertThat(verdicts(compare(release(1000, MS, 0), tail), "kernels"))
        .containsExactly("blur slower");
    assertThat(verdicts(compare(release(2, 30 * MS, 0), release(2, 700 * MS, 0)), "kernels"))
        .containsExactly("blur slower");
  }

  @Test
  void theVerdictHasTheSignOfTheEffect() throws IOException {
    Fields tiled = compare(release(100, 2 * MS, 100), release(400, MS, 100));
    assertThat(verdicts(tiled, "kernels")).containsExactly("blur more", "sharpen noise");
  }

  @Test
  void aFileThatBrokeOffPassesNoThreshold() throws IOException {
    Run whole = new Run("before", List.of());
    Run cut = new Run("after", List.of());
    release(50, MS, 0).feed(whole.sink());
    release(50, MS, 0).feed(cut.sink());
    cut.sink().readInPart("trace.json");
    assertThat(
            Threshold.check(new Comparison(whole.finish(), cut.finish(), 0.1, null), 0.1)
                .obstacle())
        .isEqualTo("after could be read only in part");
  }
}
