package io.gpuspan.tools.report.spans;

import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives each span its {@link JavaCaller}, whether its parent came before it or comes after.
 *
 * <p>A span whose parent is not yet known waits. Some parents never come, the application's own
 * spans for one, so the longest waiting go on without when there are too many.
 */
public final class JavaCallerResolver {
  private static final int MAX_WAITING = 30_000;

  private final Consumer<ReportSpan> next;
  private final RecentJavaCallers known = new RecentJavaCallers();
  private final Map<Long, List<ReportSpan>> waitingByParent = new LinkedHashMap<>();
  private final Deque<ReportSpan> resolved = new ArrayDeque<>();
  private int waiting;

  public JavaCallerResolver(Consumer<ReportSpan> next) {
    this.next = next;
  }

  public void accept(ReportSpan span) {
    long parent = span.layer == Layer.JVM ? launchKey(span) : span.keyOf(span.parent);
    boolean needsParent = span.parent != 0 && span.layer != Layer.BATCH && span.ownSite() == null;
    JavaCaller inherited = span.parent == 0 ? null : known.get(parent);
    if (!needsParent) {
      inherited = inherited == null ? JavaCaller.NONE : inherited.rangeOnly();
    }
    if (inherited != null) {
      resolve(span, inherited);
    } else {
      waitingByParent.computeIfAbsent(parent, k -> new ArrayList<>(2)).add(span);
      if (++waiting > MAX_WAITING) {
        giveUpOnOldest();
      }
    }
    handOn();
  }

  public void finish() {
    while (waiting > 0) {
      giveUpOnOldest();
      handOn();
    }
  }

  private void giveUpOnOldest() {
    release(waitingByParent.remove(waitingByParent.keySet().iterator().next()), JavaCaller.NONE);
  }

  private void resolve(ReportSpan span, JavaCaller inherited) {
    span.origin = (span.range == null ? inherited : JavaCaller.inRange(span.range)).then(span);
    resolved.add(span);
  }

  private void handOn() {
    for (ReportSpan span = resolved.poll(); span != null; span = resolved.poll()) {
      next.accept(span);
      if (span.layer != Layer.DEVICE && span.layer != Layer.JVM) {
        announce(span.keyOf(span.id), span.origin);
      }
      if (span.is(Layer.JAVA, Operation.LAUNCH)) {
        announce(launchKey(span), span.origin);
      }
    }
  }

  private void announce(long key, JavaCaller origin) {
    known.put(key, origin);
    if (waiting > 0) {
      release(waitingByParent.remove(key), origin);
    }
  }

  private void release(@Nullable List<ReportSpan> children, JavaCaller origin) {
    if (children != null) {
      waiting -= children.size();
      children.forEach(child -> resolve(child, origin));
    }
  }

  /** A pause has no Java caller, so it takes the line of a launch that has the same parent. */
  private static long launchKey(ReportSpan span) {
    return ~span.keyOf(span.parent);
  }
}
