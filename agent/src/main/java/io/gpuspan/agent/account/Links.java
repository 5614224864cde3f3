package io.gpuspan.agent.account;

import io.gpuspan.hooks.record.Account;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The requests and values of the spans that one span links to, as they were when it did. */
final class Links {
  /** As many as the SDK keeps by default. */
  private static final int LIMIT = 128;

  /** The account for these links under a span with these attributes. */
  @SuppressWarnings("ArrayRecordComponent") // it is never compared
  record Outcome(@Nullable String[] attributes, Account account) {}

  final Parts[] targets;

  /** The index of the link that stands for all. Drawn once, so that the span keeps its account. */
  final int drawn;

  @Nullable Outcome latest;

  private Links(Parts[] targets) {
    this.targets = targets;
    drawn = ThreadLocalRandom.current().nextInt(targets.length);
  }

  static Links add(@Nullable Links links, Parts[] more) {
    Parts[] before = links == null ? new Parts[0] : links.targets;
    Parts[] all = Arrays.copyOf(before, Math.min(LIMIT, before.length + more.length));
    System.arraycopy(more, 0, all, before.length, all.length - before.length);
    return new Links(all);
  }
}
