package io.gpuspan.tools.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuspan.model.CaptureProtocol;
import io.gpuspan.model.CaptureProtocol.Outcome;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.TypeConversionException;

class CaptureCommandTest {
  private final CaptureCommand.Length length = new CaptureCommand.Length();

  @Test
  void aLengthHasAUnitAndIsWithinAnHour() {
    assertThat(List.of("1ms", "1.5s", "2 min", "1h"))
        .map(text -> CaptureProtocol.lengthIn(CaptureProtocol.request(length.convert(text))))
        .containsExactly(1_000_000L, 1_500_000_000L, 120_000_000_000L, 3_600_000_000_000L);
    for (String bad : List.of("", "30", "0s", "-1s", "61m", "1e9s", "9".repeat(40) + "s", "soon")) {
      assertThatThrownBy(() -> length.convert(bad)).isInstanceOf(TypeConversionException.class);
    }
  }

  @Test
  void theJvmHoldsARequestToTheSameLimit() {
    assertThat(List.of(CaptureProtocol.request(Long.MAX_VALUE), CaptureProtocol.request(-1), "GET"))
        .map(CaptureProtocol::lengthIn)
        .containsOnly(0L);
    assertThat(CaptureProtocol.lengthIn(CaptureProtocol.request(CaptureProtocol.MAX_NS + 1)))
        .isZero();
  }

  @Test
  void anOutcomeSurvivesItsLine() {
    Outcome outcome = new Outcome(true, 5, 6, Map.of("queue_full", 7L, "unfinished", 8L));
    assertThat(Outcome.parse(outcome.line())).isEqualTo(outcome);
    assertThat(Outcome.parse(outcome.line() + " odd")).isNull();
  }
}
