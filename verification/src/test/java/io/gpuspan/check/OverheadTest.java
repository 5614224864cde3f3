package io.gpuspan.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.check.Finding.Verdict;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class OverheadTest {
  private static final double[] STEADY = {100, 100.2, 100.1, 99.9, 100};
  private static final double[] NOISY = {100, 120, 104, 111, 102};

  @Test
  void passesWithinTheTarget() {
    assertThat(verdict(STEADY, false, 1.01, 1.005, 1.03, 1.01, 1.015)).isEqualTo(Verdict.PASS);
    assertThat(verdict(NOISY, false, 1.01, 0.95, 1.0, 1.01, 0.99)).isEqualTo(Verdict.PASS);
  }

  @Test
  void failsOnlyBeyondTheNoise() {
    assertThat(verdict(STEADY, false, 1.05, 1.06, 1.05, 1.04, 1.05)).isEqualTo(Verdict.FAIL);
    assertThat(verdict(NOISY, false, 1.05, 1.06, 1.05, 1.04, 1.05)).isEqualTo(Verdict.NOTE);
    assertThat(verdict(NOISY, false, 1.5, 1.6, 1.5, 1.4, 1.5)).isEqualTo(Verdict.FAIL);
  }

  @Test
  void aLuckyMedianAmidNoiseIsNoPass() {
    assertThat(verdict(NOISY, false, 0.9, 1.0, 1.01, 1.1, 1.2)).isEqualTo(Verdict.NOTE);
  }

  @Test
  void aCpuDeviceOrASingleRunCannotFail() {
    assertThat(verdict(STEADY, true, 1.5, 1.6, 1.5, 1.4, 1.5)).isEqualTo(Verdict.NOTE);
    assertThat(verdict(new double[] {100}, false, 3)).isEqualTo(Verdict.NOTE);
  }

  private static Verdict verdict(double[] bare, boolean cpuDevice, double... ratios) {
    double[] traced = new double[bare.length];
    Arrays.setAll(traced, i -> bare[i] * ratios[i]);
    return new Overhead(bare, traced).judge(cpuDevice).verdict();
  }
}
