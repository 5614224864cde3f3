package io.gpuspan.e2e;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What the agent says became of the spans that it saw. It says so under {@link Jvm#withMetrics}.
 */
public record Accounts(long seen, long exported, long sampledOut, Metrics dropped) {
  /**
   * Fails unless seen = exported + sampled out + dropped, and what was seen is what the program
   * made. It leaves two numbers in the file {@code made}: its spans, and its waits and threads.
   */
  public static Accounts assertBalanced(Result result) {
    Accounts accounts = assertAddsUp(result);
    String[] made = made(result);
    // The agent adds spans of its own: one for each kept batch, and the pauses within it.
    long added = accounts.seen - Long.parseLong(made[0]);
    Spans file = result.spans();
    if (accounts.dropped.total() == 0 && file.size() == accounts.exported) {
      assertThat(added)
          .as("%s of %s", accounts, result)
          .isEqualTo(file.layer("batch").size() + file.layer("jvm").size());
    } else {
      assertThat(added)
          .as("%s of %s", accounts, result)
          .isBetween(0L, 2 * Long.parseLong(made[1]) + 10);
    }
    return accounts;
  }

  /** For a program that was stopped before it could count. */
  public static Accounts assertAddsUp(Result result) {
    Metrics metrics = result.metrics();
    Metrics spans = metrics.named("gpuspan.spans");
    Accounts accounts =
        new Accounts(
            spans.with("outcome", "seen").total(),
            spans.with("outcome", "exported").total(),
            spans.with("outcome", "sampled_out").total(),
            metrics.named("gpuspan.dropped"));
    assertThat(accounts.exported + accounts.sampledOut + accounts.dropped.total())
        .as("%s of %s", accounts, result)
        .isEqualTo(accounts.seen)
        .isPositive();
    return accounts;
  }

  /** Fails unless these are as many spans as the program made. This needs no metrics. */
  public static void assertAllArrived(Result result, Spans arrived) {
    assertThat(arrived.where(span -> !span.layer().matches("batch|jvm")))
        .as("%s", result)
        .hasSize(Integer.parseInt(made(result)[0]));
  }

  private static String[] made(Result result) {
    return Folders.read(result.folder().resolve("made")).split(" ", -1);
  }
}
