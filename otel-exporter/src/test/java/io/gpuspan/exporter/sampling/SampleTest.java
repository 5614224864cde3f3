package io.gpuspan.exporter.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SampleTest {

  @ParameterizedTest
  @CsvSource({
    "' ALL ',all",
    "'Ratio: .50',ratio:0.5",
    "rate:100,rate:100",
    "auto:.1,auto:0.1",
    "ratio:1.0E-4,ratio:0.0001"
  })
  void readsWhatPeopleType(String typed, String meant) {
    assertThat(Sample.parse(typed)).hasToString(meant);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "some",
        "ratio",
        "ratio:2",
        "rate:-1",
        "rate:NaN",
        "all:1",
        "auto:2",
        "auto_ratio:0.1",
        "0.1"
      })
  void refusesTheRest(String typed) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Sample.parse(typed))
        .withMessageContaining("ratio:0.1");
  }

  @ParameterizedTest
  @CsvSource({
    "traceidratio, 0.25, auto:0.25",
    "parentbased_traceidratio, 1.0, auto",
    "traceidratio, , auto",
    "traceidratio, ten percent, auto",
    "traceidratio, -1, auto",
    "parentbased_always_off, , auto:0",
    "always_on, , all",
    "xray, 0.5, auto"
  })
  void aStandardRatioKeepsTheRateLimit(String sampler, String argument, String policy) {
    assertThat(Sampler.standard(sampler, argument)).hasToString(policy);
  }

  @Test
  void globsMatchWholeNamesLiterally() {
    List<String> names = List.of("", "blur_x", "blur_slow", "a.b(int*)", "axb(int*)", "my_blur_x");
    KernelFilter filter =
        new KernelFilter(List.of("blur_*", "a.b(int?)"), List.of("*slow"), names::get);
    assertThat(IntStream.range(1, names.size()).filter(kernel -> !filter.excludes(kernel)))
        .containsExactly(1, 3);
  }
}
