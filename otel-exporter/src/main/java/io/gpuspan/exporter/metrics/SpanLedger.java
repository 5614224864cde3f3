package io.gpuspan.exporter.metrics;

import io.gpuspan.model.Notices;
import java.util.Map;
import java.util.TreeMap;

/** What became of every span. Once none is under way, seen = exported + sampled out + dropped. */
public final class SpanLedger {
  /** The counts at one moment. */
  public record Totals(long seen, long exported, long sampledOut, Map<String, Long> dropped) {
    public long droppedInAll() {
      return dropped.values().stream().mapToLong(Long::longValue).sum();
    }
  }

  private final Map<String, Long> dropped = new TreeMap<>();
  private final Map<String, Long> lostAtSource = new TreeMap<>();
  private long leftOutAtSource;
  private long seen;
  private long exported;
  private long sampledOut;
  private boolean isSilent;

  /** Returns one that announces no loss, for a destination whose reader is told of them. */
  public static SpanLedger silent() {
    SpanLedger ledger = new SpanLedger();
    ledger.isSilent = true;
    return ledger;
  }

  public synchronized void seen(long spans) {
    seen += spans;
  }

  public synchronized void exported(long spans) {
    exported += spans;
  }

  /** Counts spans left out by choice: by sampling, the kernel filter or {@code layers}. */
  public synchronized void sampledOut(long spans) {
    sampledOut += spans;
  }

  /** Counts a loss whose cause the user has been told of already. */
  public synchronized void droppedQuietly(Loss reason, long spans) {
    if (spans > 0) {
      dropped.merge(reason.label, spans, Long::sum);
    }
  }

  /** Counts a loss, and announces the first for each reason. */
  public void dropped(Loss reason, long spans) {
    dropped(reason, spans, reason.explanation);
  }

  /** The same, where the reason's usual explanation would mislead. */
  public void dropped(Loss reason, long spans, String explanation) {
    if (spans > 0) {
      droppedQuietly(reason, spans);
      announce(reason.label, spans, explanation);
    }
  }

  /** Takes in the running total of spans that the core has left out by itself. */
  public synchronized void leftOutAtSource(long total) {
    seen += total - leftOutAtSource;
    sampledOut += total - leftOutAtSource;
    leftOutAtSource = total;
  }

  /** Takes in the running total of spans that the core has lost for one reason. */
  public void lostAtSource(String reason, long total) {
    if (total > 0 && raise(reason, total) && !reason.equals("background_wait")) {
      announce(reason, total, Loss.explain(reason));
    }
  }

  /** Returns whether this is the reason's first loss. */
  private synchronized boolean raise(String reason, long total) {
    Long before = lostAtSource.put(reason, total);
    long added = total - (before == null ? 0 : before);
    dropped.merge(reason, added, Long::sum);
    seen += added;
    return before == null;
  }

  public synchronized Totals totals() {
    return new Totals(seen, exported, sampledOut, new TreeMap<>(dropped));
  }

  private void announce(String reason, long spans, String explanation) {
    if (isSilent) {
      return;
    }
    Notices.once(reason, "dropped spans (" + reason + ", " + spans + " so far): " + explanation);
  }
}
