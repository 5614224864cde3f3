package io.gpuspan.tools.flame;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.model.profile.Requester;
import io.gpuspan.tools.report.spans.ProcessKey;
import io.gpuspan.tools.report.spans.ReportSpan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives each device span the ranges and the Java stack of the spans that enclose it. */
final class SpanStacks {
  /** A parent may follow its child, so device work waits until so many more spans have come. */
  private static final int PATIENCE = 30_000;

  private static final int MAX_CALLS = 160_000;
  private static final int MAX_THREADS = 10_000;

  /** It also ends the walk where a damaged file's parents form a loop. */
  private static final int MAX_DEPTH = 300;

  /**
   * A span on the host.
   *
   * @param lostRange the range around it, if that is known only by name
   */
  private record Call(
      long parent,
      long endNs,
      @Nullable Frame lostRange,
      @Nullable Frame range,
      List<Frame> java) {}

  private record Command(long number, long parent, Frame work, long ns) {}

  private record ThreadKey(ProcessKey process, @Nullable Long id) {}

  private final FlameTree tree = new FlameTree();
  private final JavaStacks javaStacks = new JavaStacks();

  /** In the order of use, so that a range stays for as long as work is found beneath it. */
  private final Map<Long, Call> calls = new LinkedHashMap<>(16, 0.75f, true);

  private final Map<ThreadKey, Long> latestRanges = new HashMap<>();
  private final Deque<Command> waiting = new ArrayDeque<>();
  private long count;

  void add(ReportSpan span, Attributes attributes) {
    count++;
    if (span.layer != Layer.DEVICE) {
      addCall(span, attributes);
    } else if (!span.isUnfinished && span.error == null && span.durationNs() > 0) {
      Frame work = Frame.ofWork(span.operation, subject(span));
      waiting.add(new Command(count, span.keyOf(span.parent), work, span.durationNs()));
    }
    while (!waiting.isEmpty() && waiting.element().number < count - PATIENCE) {
      place(waiting.remove());
    }
  }

  private static @Nullable String subject(ReportSpan work) {
    return work.operation == Operation.LAUNCH
        ? work.kernel
        : work.operation == Operation.COPY ? work.direction : work.name;
  }

  private void addCall(ReportSpan span, Attributes attributes) {
    ThreadKey thread = new ThreadKey(span.run.key, attributes.get(Keys.OS_THREAD_ID));
    String around = attributes.get(Keys.RANGE_NAME);
    Frame lost = around == null ? null : new Frame(Frame.Kind.RANGE, ReportSpan.clip(around));
    Long found = lost == null ? null : findRange(lost, thread, span.endNs);
    boolean isRange = span.layer == Layer.RANGE;
    calls.put(
        span.keyOf(span.id),
        new Call(
            found != null ? found : span.keyOf(span.parent),
            span.endNs,
            found != null ? null : lost,
            isRange ? new Frame(Frame.Kind.RANGE, span.name) : null,
            javaStacks.of(attributes)));
    if (calls.size() > MAX_CALLS) {
      calls.remove(calls.keySet().iterator().next());
    }
    if (isRange) {
      if (latestRanges.size() == MAX_THREADS) {
        latestRanges.clear();
      }
      latestRanges.put(thread, span.keyOf(span.id));
    }
  }

  /**
   * A long step of a log is split into traces, whose first spans only name the range around them.
   * Logs come in the order of time, so that range is the thread's latest or encloses it.
   */
  private @Nullable Long findRange(Frame range, ThreadKey thread, long untilNs) {
    Long key = latestRanges.get(thread);
    for (int depth = 0; key != null && depth < MAX_DEPTH; depth++) {
      Call call = calls.get(key);
      if (call != null && range.equals(call.range) && call.endNs >= untilNs) {
        return key;
      }
      key = call == null ? null : call.parent;
    }
    return null;
  }

  private void place(Command command) {
    List<Frame> frames = new ArrayList<>();
    boolean hasJava = false;
    Call call = calls.get(command.parent);
    for (int depth = 0; call != null && depth < MAX_DEPTH; depth++) {
      if (call.range != null) {
        frames.add(0, call.range);
      }
      // An outer call's stack would only repeat a part of the inner one's.
      if (!hasJava) {
        hasJava = frames.addAll(0, call.java);
      }
      if (call.lostRange != null) {
        frames.add(0, call.lostRange);
      }
      call = calls.get(call.parent);
    }
    tree.add(tree.stack(frames), command.work, Requester.NOBODY, command.ns);
  }

  /** No span may follow. */
  FlameTree finish() {
    while (!waiting.isEmpty()) {
      place(waiting.remove());
    }
    calls.clear();
    return tree;
  }
}
