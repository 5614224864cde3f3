package io.gpuspan.tools.report;

import static io.gpuspan.tools.report.Trace.MS;
import static io.gpuspan.tools.report.Trace.US;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.CallSite;
import io.gpuspan.model.DeviceIdentity;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.model.profile.Requester;
import io.gpuspan.model.profile.Work;
import io.gpuspan.tools.compare.Comparison;
import io.gpuspan.tools.compare.ComparisonWriter;
import io.gpuspan.tools.compare.Run;
import io.gpuspan.tools.compare.Threshold;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The gate on profiles that are sampled and cut into intervals as the agent does it. */
class CompareProfilesTest {
  private static final Attributes PROCESS =
      Attributes.builder().put(Keys.SERVICE_NAME, "app").build();
  private static final CallSite LINE = new CallSite("App.main", "App.java", 7);
  private static final String LAUNCH = "CL.clEnqueueNDRangeKernel";
  private static final int WEIGHT = 16;
  private static final long USUAL = 25 * US;

  private final Random random = new Random(1);
  private String device = "gpu0";
  private Requester requester = Requester.NOBODY;

  static IntStream seeds() {
    return IntStream.rangeClosed(1, 20);
  }

  /** One kernel, which runs inside its launch call. */
  private Run run(int launches, IntToLongFunction time) throws IOException {
    Run run = new Run("run", List.of());
    long now = 0;
    for (int i = 0; i < launches; ) {
      long start = now;
      long count = 0;
      long timed = 0;
      long max = 0;
      double sum = 0;
      double squares = 0;
      Map<Long, Long> spread = new TreeMap<>();
      for (; i < launches && now - start < Math.max(100 * MS, start / 10); i++, count++) {
        long ns = Math.round((double) time.applyAsLong(i) * Math.exp(0.03 * random.nextGaussian()));
        now += ns;
        if (count == 0 || random.nextInt(WEIGHT) == 0) {
          timed++;
          max = Math.max(max, ns);
          sum += (double) ns;
          squares += (double) ns * (double) ns;
          long step = Long.highestOneBit(ns) / 8;
          spread.merge(ns / step * step + step / 2, (long) WEIGHT, Long::sum);
        }
      }
      double mean = sum / (double) timed;
      double error = Math.sqrt(Math.max(1, squares - sum * mean)) / (double) timed;
      add(
          run,
          count,
          new Work.Time(
              Math.round(mean * (double) count),
              Math.round(error * (double) count),
              timed,
              max,
              -1),
          spread,
          new Interval.Calls(Layer.JAVA, LAUNCH, LINE, true, null, count, now - start, max));
    }
    return run;
  }

  private void add(
      Run run, long count, Work.Time time, Map<Long, Long> spread, Interval.Calls... calls)
      throws IOException {
    DeviceIdentity on = new DeviceIdentity(device, null, null, null);
    Work work =
        new Work(
            Operation.LAUNCH,
            "k",
            "opencl",
            on,
            LINE,
            LAUNCH,
            List.of(requester),
            count,
            0,
            time,
            List.of());
    List<Interval.Spread> spreads = List.of(new Interval.Spread(Operation.LAUNCH, "k", spread));
    run.sink()
        .interval(
            PROCESS,
            new Interval(
                0, 1, List.of(work), List.of(calls), spreads, List.of(), List.of(), Map.of()));
  }

  private static Threshold check(Run before, Run after) {
    return Threshold.check(new Comparison(before.finish(), after.finish(), 0.1, null), 0.1);
  }

  private static void assertPasses(Threshold result) {
    assertThat(result).isEqualTo(new Threshold(0.1, List.of(), List.of(), null));
  }

  private long preempted(long ns) {
    return random.nextDouble() < (double) ns / (30.0 * MS) ? ns + 10 * MS : ns;
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void preemptionNeitherFailsAJobNorHidesARegression(int seed) throws IOException {
    random.setSeed(seed);
    device = "pthread-skylake";
    IntToLongFunction same = i -> preempted(USUAL);
    assertPasses(check(run(20_000, same), run(20_000, same)));
    assertThat(
            check(run(30_000, same), run(30_000, i -> preempted(i < 6000 ? USUAL : 5 * USUAL)))
                .regressions())
        .anyMatch(sentence -> sentence.startsWith("k went from"));
    assertThat(check(run(30_000, same), run(30_000, i -> preempted(32 * US))).regressions())
        .anyMatch(sentence -> sentence.startsWith("k went from"));
    assertThat(check(run(20_000, same), run(40_000, same)).regressions())
        .anyMatch(sentence -> sentence.startsWith("The time on the device grew"));
  }

  @Test
  void aRunOfOneIntervalIsJudgedByItsMean() throws IOException {
    assertThat(check(run(1000, i -> USUAL), run(1000, i -> 2 * USUAL)).regressions()).isNotEmpty();
    Threshold slightly = check(run(1000, i -> USUAL), run(1000, i -> 30 * US));
    assertThat(slightly.regressions()).isEmpty();
    assertThat(slightly.doubts().get(0)).startsWith("k went from");
  }

  @Test
  void rareLargeLaunchesThatGrewDoNotPass() throws IOException {
    Threshold result =
        check(
            run(200_000, i -> i % 50 == 0 ? 5 * MS : USUAL),
            run(200_000, i -> i % 50 == 0 ? 10 * MS : USUAL));
    assertThat(result.doubts().get(0)).startsWith("k went from");
  }

  @Test
  void timesThatFollowTheirCountsAreNoChange() throws IOException {
    Run deepQueue = new Run("deep", List.of());
    Run waiting = new Run("waiting", List.of());
    for (int i = 0; i < 10; i++) {
      Work.Time time = new Work.Time(100 * MS, 0, 100, MS, -1);
      add(deepQueue, i == 0 ? 1000 : 0, time, Map.of(MS, 100L));
      add(waiting, 100, time, Map.of(MS, 100L));
    }
    assertPasses(check(deepQueue, waiting));
  }

  /** All launches are at one line, and its callers are at lines 1, 2 and so on. */
  private static Run through(@Nullable CallSite site, long eachNs, long... weights)
      throws IOException {
    Run run = new Run("run", List.of("App#main"));
    List<Work.Stack> stacks = new ArrayList<>();
    for (long weight : weights) {
      CallSite caller = new CallSite("Shop.serve", "Shop.java", stacks.size() + 1);
      stacks.add(new Work.Stack(List.of(LINE, caller), weight));
    }
    Work.Time time = new Work.Time(100 * eachNs, 0, 100, eachNs, -1);
    Work work =
        new Work(
            Operation.LAUNCH,
            "k",
            "opencl",
            DeviceIdentity.UNKNOWN,
            site,
            LAUNCH,
            List.of(Requester.NOBODY),
            100,
            0,
            time,
            stacks);
    for (int i = 0; i < 10; i++) {
      run.sink()
          .interval(
              PROCESS,
              new Interval(
                  0, 1, List.of(work), List.of(), List.of(), List.of(), List.of(), Map.of()));
    }
    return run;
  }

  @Test
  void aHelpersOnlyCallerIsJudgedInItsPlace() throws IOException {
    assertThat(check(through(LINE, MS, 1), through(LINE, 2 * MS, 1)).regressions())
        .contains(LAUNCH + " at Shop.java:1 went from 1.00 ms to 2.00 ms (+100.0%).")
        .noneMatch(sentence -> sentence.contains("App.java"));
  }

  @Test
  void linesThatAreKnownByTheirStacksHaveTotalsAndNoProof() throws IOException {
    for (CallSite site : Arrays.asList(LINE, null)) {
      Comparison comparison =
          new Comparison(
              through(site, MS, 1, 1).finish(), through(site, 2 * MS, 1, 3).finish(), 0.1, null);
      assertThat(ComparisonWriter.text(comparison, Threshold.check(comparison, 0.1), 5))
          .containsPattern("Shop.java:2 .* unsure +\\+1.00 s +\\+200.0% +500 ms +1.50 s")
          .containsPattern("Shop.java:1 .* noise .* 500 ms +500 ms")
          .contains("from a sample of stacks")
          .doesNotContain("App.java", "at Shop.java");
    }
  }

  private Run withSpans(Run run, int requests, String sample) {
    new Trace()
        .sample(sample)
        .repeat(requests, t -> t.request("GET /", () -> t.launch(7, "k", USUAL)))
        .feed(run.sink());
    return run;
  }

  @Test
  void completeSpansGiveWayToTheProfileThatBothSidesHave() throws IOException {
    Run before = withSpans(run(1000, i -> USUAL), 1000, "all").finish();
    Run after = withSpans(run(1000, i -> USUAL), 100, "auto").finish();
    assertThat(ComparisonWriter.text(new Comparison(before, after, null, null), null, 5))
        .containsPattern("Before: .* 1,000 launches, by its profile")
        .containsPattern("After: .* 1,000 launches, by its profile");
  }

  @Test
  void requestsThatTheApplicationSampledDoNotTellTheLength() throws IOException {
    requester = new Requester("GET /", Map.of());
    // It keeps a tenth and then a fifth, of the same work or of twice the launches.
    assertPasses(
        check(
            withSpans(run(1000, i -> USUAL), 200, "auto"),
            withSpans(run(1000, i -> USUAL), 100, "auto")));
    assertThat(
            check(
                    withSpans(run(1000, i -> USUAL), 100, "auto"),
                    withSpans(run(2000, i -> USUAL), 200, "auto"))
                .regressions())
        .isNotEmpty();
    assertPasses(
        check(
            withSpans(run(1000, i -> USUAL), 1000, "rate:5"),
            withSpans(run(2000, i -> USUAL), 2000, "rate:5")));
  }

  @Test
  void aFailureThatOnlyTheProfileHasFailsAJobUnlessItIsAQuerys() throws IOException {
    Run after = run(1000, i -> USUAL);
    for (String call : List.of("clCreateBuffer", "clGetDeviceInfo")) {
      Interval.Calls failed =
          new Interval.Calls(Layer.API, call, LINE, false, "CL_INVALID_VALUE", 1, US, US);
      add(after, 0, new Work.Time(0, 0, 0, 0, -1), Map.of(), failed);
    }
    assertThat(check(run(1000, i -> USUAL), after).regressions())
        .containsExactly("Work now fails: clCreateBuffer with CL_INVALID_VALUE.");
  }

  @Test
  void theLastHalfOfADayCountsAsHalfOfIt() throws IOException {
    Run before = new Run("before", List.of());
    Run after = new Run("after", List.of());
    for (int i = 0; i < 8640; i++) {
      long ns = i < 4320 ? MS : 2 * MS;
      add(before, 5000, new Work.Time(5000 * MS, 0, 5000, MS, -1), Map.of(MS, 5000L));
      add(after, 5000, new Work.Time(5000 * ns, 0, 5000, ns, -1), Map.of(ns, 5000L));
    }
    assertThat(check(before, after).regressions())
        .contains("k went from 1.00 ms to 1.50 ms (+50.0%).");
  }
}
