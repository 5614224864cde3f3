package io.gpuspan.hooks.record;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Adjacent buckets of an exponential histogram. Bucket i holds the values above b^i, up to and with
 * b^(i+1), where b is 2^(2^-scale).
 *
 * @param first the index of the first of them
 */
@SuppressWarnings("ArrayRecordComponent") // never compared or changed
public record ExponentialCounts(int scale, int first, long[] counts) {
  /** That of metrics/exponential.h. */
  private static final int COUNTED_SCALE = 3;

  /** The specification's default, which receivers are sized for. */
  private static final int MAX_BUCKETS = 160;

  static List<ExponentialCounts> parse(long[] words) {
    List<ExponentialCounts> all = new ArrayList<>();
    for (int at = 0; at < words.length; at += 2 + (int) words[at + 1]) {
      long[] counts = Arrays.copyOfRange(words, at + 2, at + 2 + (int) words[at + 1]);
      all.add(new ExponentialCounts(COUNTED_SCALE, (int) words[at], counts).fitted());
    }
    return all;
  }

  public long total() {
    return Arrays.stream(counts).sum();
  }

  ExponentialCounts plus(ExponentialCounts other) {
    if (counts.length == 0 || other.counts.length == 0) {
      return counts.length == 0 ? other : this;
    }
    ExponentialCounts a = atScale(Math.min(scale, other.scale));
    ExponentialCounts b = other.atScale(a.scale);
    int from = Math.min(a.first, b.first);
    long[] both = new long[Math.max(a.first + a.counts.length, b.first + b.counts.length) - from];
    System.arraycopy(a.counts, 0, both, a.first - from, a.counts.length);
    for (int i = 0; i < b.counts.length; i++) {
      both[b.first + i - from] += b.counts[i];
    }
    return new ExponentialCounts(a.scale, from, both).fitted();
  }

  /** Takes away what the same series held earlier, when its scale may have been finer. */
  public ExponentialCounts minus(ExponentialCounts earlier) {
    ExponentialCounts taken = earlier.atScale(scale);
    long[] left = counts.clone();
    for (int i = 0; i < taken.counts.length; i++) {
      left[taken.first + i - first] -= taken.counts[i];
    }
    int from = 0;
    int end = left.length;
    while (from < end && left[from] == 0) {
      from++;
    }
    while (from < end && left[end - 1] == 0) {
      end--;
    }
    return new ExponentialCounts(scale, first + from, Arrays.copyOfRange(left, from, end));
  }

  private ExponentialCounts fitted() {
    return counts.length > MAX_BUCKETS ? atScale(scale - 1).fitted() : this;
  }

  /** Each step down joins pairs of buckets, whose bounds are bounds of the coarser scale too. */
  private ExponentialCounts atScale(int coarser) {
    int shift = scale - coarser;
    int from = first >> shift;
    int length = counts.length == 0 ? 0 : ((first + counts.length - 1) >> shift) - from + 1;
    long[] joined = new long[length];
    for (int i = 0; i < counts.length; i++) {
      joined[((first + i) >> shift) - from] += counts[i];
    }
    return new ExponentialCounts(coarser, from, joined);
  }
}
