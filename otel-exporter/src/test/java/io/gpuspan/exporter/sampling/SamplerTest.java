package io.gpuspan.exporter.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SamplerTest {
  private static final long MS = 1_000_000;

  private record Work(
      Parent parent, long end, int spans, int name, long longestDeviceNs, boolean failed)
      implements Candidate {
    static Work at(long millis, int spans, int kernel) {
      return new Work(Parent.NONE, millis * MS, spans, kernel, 0, false);
    }

    @Override
    public long randomBits() {
      return new SplittableRandom(end).nextLong();
    }

    @Override
    public boolean fellBack() {
      return false;
    }

    @Override
    public boolean filteredOut() {
      return false;
    }

    @Override
    public int kernelCount() {
      return 1;
    }

    @Override
    public int kernel(int index) {
      return name;
    }
  }

  /** Offers one batch each millisecond. */
  private static List<Work> kept(String sample, int millis, IntFunction<Work> work) {
    Sampler sampler = new Sampler(Sample.parse(sample), 0);
    return IntStream.range(0, millis)
        .mapToObj(work)
        .filter(batch -> sampler.decide(batch) != Verdict.SKIP)
        .toList();
  }

  @ParameterizedTest
  @CsvSource({
    "all,10000,10000",
    "off,0,0",
    "ratio:0.1,900,1100",
    "ratio:0,0,0",
    "rate:50,500,551",
    "rate:0.5,5,7",
    "rate:0,0,0"
  })
  void keepsItsShareOfTenSeconds(String sample, int least, int most) {
    assertThat(kept(sample, 10_000, i -> Work.at(i, 3, 1))).hasSizeBetween(least, most);
  }

  @Test
  void autoKeepsASmallRunWholeAndLimitsSpansInALargeOne() {
    assertThat(kept("auto", 1000, i -> Work.at(i, 20, 1))).hasSize(1000);
    int spans = kept("auto", 100_000, i -> Work.at(i, 300, 1)).size() * 300;
    assertThat(spans).isBetween(215_000, 225_000);
  }

  @ParameterizedTest
  @CsvSource({"rate:50,3,1", "rate:50,3,8", "rate:2,3,1", "auto,300,1", "auto,2000,1"})
  void hotKernelsDoNotStarveARareOne(String sample, int hotSpans, int hotKernels) {
    List<Work> kept =
        kept(
            sample,
            60_000,
            i -> i % 5003 == 5002 ? Work.at(i, 3, 99) : Work.at(i, hotSpans, 1 + i % hotKernels));
    assertThat(kept).filteredOn(work -> work.name == 99).hasSize(11);
  }

  @Test
  void everNewKernelsStayWithinTheRate() {
    assertThat(kept("rate:50", 10_000, i -> Work.at(i, 3, i + 1))).hasSizeBetween(500, 576);
  }

  @Test
  void followsTheApplicationsFlagButNotPastTheRate() {
    IntFunction<Work> sampled = i -> new Work(Candidate.Parent.SAMPLED, i * MS, 3, 1, 0, false);
    assertThat(kept("ratio:0", 100, sampled)).hasSize(100);
    assertThat(kept("rate:5", 100, sampled)).hasSize(5);
    assertThat(kept("all", 100, i -> new Work(Candidate.Parent.UNSAMPLED, i, 3, 1, 0, false)))
        .isEmpty();
  }

  @Test
  void errorsAreKeptUnderTheirOwnCap() {
    assertThat(kept("off", 10_000, i -> new Work(Candidate.Parent.NONE, i * MS, 3, 1, 0, true)))
        .hasSizeBetween(199, 200);
  }

  @Test
  void slowWorkIsKeptAndThePolicyCanChange() {
    Sampler sampler = new Sampler(Sample.parse("off"), 5 * MS);
    Work slow = new Work(Candidate.Parent.UNSAMPLED, 0, 3, 1, 5 * MS, false);
    assertThat(sampler.decide(slow)).isEqualTo(Verdict.SLOW);
    sampler.slowNs(5 * MS + 1);
    assertThat(sampler.decide(slow)).isEqualTo(Verdict.SKIP);
    sampler.sample(Sample.parse("all"));
    assertThat(sampler.decide(Work.at(0, 3, 1))).isEqualTo(Verdict.SAMPLED);
  }

  @ParameterizedTest
  @CsvSource({
    "' ALL ',all",
    "'Ratio: .50',ratio:0.5",
    "rate:100,rate:100",
    "ratio:1.0E-4,ratio:0.0001"
  })
  void readsWhatPeopleType(String typed, String meant) {
    assertThat(Sample.parse(typed)).hasToString(meant);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "some", "ratio", "ratio:2", "rate:-1", "rate:NaN", "all:1", "0.1"})
  void refusesTheRest(String typed) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Sample.parse(typed))
        .withMessageContaining("ratio:0.1");
  }

  @Test
  void globsMatchWholeNamesLiterally() {
    List<String> names = List.of("", "blur_x", "blur_slow", "a.b(int*)", "axb(int*)", "my_blur_x");
    KernelFilter filter =
        new KernelFilter(List.of("blur_*", "a.b(int?)"), List.of("*slow"), names::get);
    assertThat(IntStream.range(1, names.size()).filter(filter::admits)).containsExactly(1, 3);
  }
}
