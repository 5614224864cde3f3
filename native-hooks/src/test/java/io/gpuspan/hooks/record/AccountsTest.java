package io.gpuspan.hooks.record;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.model.profile.Requester;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AccountsTest {
  private final Accounts accounts = new Accounts();
  private final int a = accounts.of("a", Map.of());
  private final int b = accounts.of("b", Map.of());

  @Test
  void twoNumbersAreFixed() {
    assertThat(accounts.of(null, Map.of())).isEqualTo(Accounts.NOBODY);
    assertThat(Accounts.requesters(Accounts.NOBODY)).containsExactly(Requester.NOBODY);
    assertThat(accounts.of(Requester.OTHERS, Map.of())).isEqualTo(Accounts.OTHERS);
  }

  @Test
  void mixesOfTheSameProportionsAreOne() {
    int mix = accounts.ofMix(new int[] {b, a, b, b, a, b}, -1);

    assertThat(accounts.get(mix)).extracting(Requester::request).containsExactly("a", "b", "b");
    assertThat(accounts.ofMix(new int[] {b, b, a}, -1)).isEqualTo(mix);
    assertThat(accounts.ofMix(new int[] {a, a, a}, -1)).isEqualTo(a);
    assertThat(accounts.get(accounts.ofMix(new int[] {a, a, b, b, b}, -1))).hasSize(5);
  }

  @Test
  void aMixTooManyIsRefusedButTheOldOnesStay() {
    int first = accounts.ofMix(new int[] {a, b}, -1);
    for (int i = 1; i < Accounts.MAX_MIXES; i++) {
      assertThat(accounts.ofMix(new int[] {a, accounts.of("r" + i, Map.of())}, -1)).isPositive();
    }

    assertThat(accounts.ofMix(new int[] {a, b, b}, -1)).isEqualTo(-1);
    assertThat(accounts.ofMix(new int[] {b, a}, -1)).isEqualTo(first);
  }

  @Test
  void valuesAreLostBeforeKeysAndKeysBeforeNames() {
    for (int i = 0; i < Accounts.LIMIT; i++) {
      accounts.of("a", Map.of("tenant", "t" + i));
    }
    assertThat(accounts.get(accounts.of("b", Map.of("tenant", "new"))))
        .containsExactly(new Requester("b", Map.of("tenant", Requester.OTHERS)));

    for (int i = 0; i < Accounts.LIMIT; i++) {
      accounts.of("a", Map.of("key" + i, "value"));
    }
    for (int i = 0; i < Accounts.MAX_REQUESTS; i++) {
      int account = accounts.of("r" + i, Map.of("tenant", "new"));
      assertThat(account).isLessThan(Accounts.LIMIT);
      assertThat(accounts.get(account)).containsExactly(new Requester("r" + i, Map.of()));
    }
  }
}
