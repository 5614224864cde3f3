package io.gpuspan.hooks.record;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.model.profile.Requester;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AccountsTest {
  private final Accounts accounts = new Accounts();
  private final Set<Integer> claimed = new HashSet<>();
  private final Requester a = named("a");
  private final Requester b = named("b");

  @BeforeEach
  void standInForTheCore() {
    accounts.revokeWith(ticket -> !claimed.contains(ticket));
  }

  @Test
  void twoNumbersAreFixed() {
    openWithoutWork();

    assertThat(accounts.of(Requester.NOBODY).ticket).isEqualTo(Accounts.NOBODY);
    assertThat(Accounts.requesters(Accounts.NOBODY)).containsExactly(Requester.NOBODY);
    assertThat(accounts.of(named(Requester.OTHERS)).ticket).isEqualTo(Accounts.OTHERS);
  }

  @Test
  void mixesOfTheSameProportionsAreOne() {
    Account mix = mix(b, a, b, b, a, b);

    assertThat(work(mix)).containsExactlyInAnyOrder(a, b, b);
    assertThat(mix(b, b, a)).isSameAs(mix);
    assertThat(mix(a, a, a)).isSameAs(accounts.of(a));
    assertThat(work(mix(a, a, b, b, b))).hasSize(5);
  }

  @Test
  void aMixTooManyIsRefusedButTheOldOnesStay() {
    Account first = mix(a, b);
    for (int i = 1; i < Accounts.MAX_MIXES; i++) {
      assertThat(work(mix(a, named("r" + i)))).hasSize(2);
    }

    assertThat(mix(a, b, b).ticket).isEqualTo(Accounts.NOBODY);
    assertThat(mix(b, a)).isSameAs(first);
  }

  @Test
  void accountsWithoutWorkUseUpNothing() {
    Account idle = accounts.of(a);
    Account unread = accounts.of(b);
    claimed.add(unread.ticket);
    openWithoutWork();

    assertThat(idle.isRevoked()).isTrue();
    assertThat(accounts.ofWork(unread.number())).containsExactly(b);
    for (int i = 1; i < Accounts.MAX_TEXTS; i++) {
      Requester late = new Requester("late" + i, Map.of("tenant", "late" + i));
      assertThat(work(accounts.of(late))).containsExactly(late);
    }
    assertThat(work(accounts.of(a))).containsExactly(named(Requester.OTHERS));
  }

  @Test
  void valuesAreLostBeforeKeysAndKeysBeforeNames() {
    for (int i = 0; i < Accounts.LIMIT; i++) {
      work(accounts.of(new Requester("r" + i / 200, Map.of("tenant", "t" + i % 200))));
    }
    assertThat(work(accounts.of(new Requester("b", Map.of("tenant", "new")))))
        .containsExactly(new Requester("b", Map.of("tenant", Requester.OTHERS)));

    for (int i = 0; i < Accounts.LIMIT; i++) {
      work(accounts.of(new Requester("b", Map.of("key" + i, "value"))));
    }
    for (int i = 0; i < Accounts.MAX_TEXTS - 1; i++) {
      assertThat(work(accounts.of(new Requester("r" + i, Map.of("late", "new")))))
          .containsExactly(named("r" + i));
    }
  }

  private void openWithoutWork() {
    for (int i = 0; i < 3 * Accounts.LIMIT; i++) {
      accounts.of(new Requester("idle" + i, Map.of("tenant", "idle" + i)));
    }
  }

  private List<Requester> work(Account account) {
    claimed.add(account.ticket);
    return accounts.ofWork(account.number());
  }

  private Account mix(Requester... requesters) {
    return accounts.ofMix(List.of(requesters), Requester.NOBODY);
  }

  private static Requester named(String name) {
    return new Requester(name, Map.of());
  }
}
