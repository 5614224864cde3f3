package io.gpuspan.hooks.record;

import java.util.ArrayList;
import java.util.List;

/**
 * Device work that other work may have waited behind: a {@code gs_long_work} of
 * batches/long_work.h.
 *
 * @param name like {@code kernel} and {@code device}, a string id
 * @param batch its id if it is kept, or else 0
 * @param index among that batch's device records
 * @param isOnlyCaptured its batch is kept for a capture alone
 * @param span the application's, or 0
 */
public record LongWork(
    long start,
    long end,
    int name,
    int kernel,
    int device,
    long queue,
    long batch,
    int index,
    boolean isOnlyCaptured,
    long traceHigh,
    long traceLow,
    long span) {

  /** Shorter work is not remembered. */
  public static final int LONG_WORK_NS = 20_000;

  private static final int WORDS = 13;

  public static List<LongWork> parse(long[] words) {
    List<LongWork> all = new ArrayList<>(words.length / WORDS);
    for (int at = 0; at < words.length; at += WORDS) {
      all.add(
          new LongWork(
              words[at],
              words[at + 1],
              (int) words[at + 2],
              (int) words[at + 3],
              (int) words[at + 4],
              words[at + 5],
              words[at + 6],
              (int) words[at + 7],
              words[at + 7] >>> 32 != 0,
              words[at + 8],
              words[at + 9],
              words[at + 10]));
    }
    return all;
  }
}
