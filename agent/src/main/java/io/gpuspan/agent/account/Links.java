package io.gpuspan.agent.account;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The accounts of the spans that one span links to, as they were when it did. */
final class Links {
  /** As many as the SDK keeps by default. */
  private static final int LIMIT = 128;

  /** The account for these links under a span with these attributes. */
  @SuppressWarnings("ArrayRecordComponent") // it is never compared
  record Outcome(@Nullable String[] attributes, int account) {}

  final int[] accounts;

  /** The index of the link that stands for all. Drawn once, so that the span keeps its account. */
  final int drawn;

  @Nullable Outcome latest;

  private Links(int[] accounts) {
    this.accounts = accounts;
    drawn = ThreadLocalRandom.current().nextInt(accounts.length);
  }

  static Links add(@Nullable Links links, int[] more) {
    int[] before = links == null ? new int[0] : links.accounts;
    int[] all = Arrays.copyOf(before, Math.min(LIMIT, before.length + more.length));
    System.arraycopy(more, 0, all, before.length, all.length - before.length);
    return new Links(all);
  }
}
