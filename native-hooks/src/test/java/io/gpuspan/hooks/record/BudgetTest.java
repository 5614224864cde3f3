package io.gpuspan.hooks.record;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BudgetTest {
  private static final long SECOND = 1_000_000_000;

  @Test
  void eachAdmitsItsBurstAndThenItsRate() {
    assertAdmits(Budget.FAILURE_SPANS, 5000, 1000, SECOND);
    assertAdmits(Budget.SUMMARY_SPANS, 20_000, 10_000, SECOND);
    assertAdmits(Budget.JAVA_ONLY_SPANS, 20_000, 2000, SECOND);
    assertAdmits(Budget.STALL_LINES, 5, 1, 60 * SECOND);
  }

  @Test
  void aBatchLargerThanTheBurstIsAdmittedAndPaidForAfterwards() {
    RateLimit limit = Budget.FAILURE_SPANS.start();

    assertThat(limit.take(0, 8000)).isTrue();
    assertThat(limit.take(3 * SECOND, 1)).isFalse();
    assertThat(limit.take(4 * SECOND, 1)).isTrue();
  }

  private static void assertAdmits(Budget budget, int burst, int more, long afterNs) {
    RateLimit limit = budget.start();
    long start = -SECOND; // System.nanoTime may be negative
    assertThat(takeAll(limit, start)).as("%s at first", budget).isEqualTo(burst);
    assertThat(takeAll(limit, start + afterNs)).as("%s later", budget).isEqualTo(more);
  }

  private static int takeAll(RateLimit limit, long now) {
    int taken = 0;
    while (limit.take(now, 1)) {
      taken++;
    }
    return taken;
  }
}
