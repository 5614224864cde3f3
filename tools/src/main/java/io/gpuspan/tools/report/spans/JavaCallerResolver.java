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

  public void accept(ReportSpan work) {
    long parent = work.layer == Layer.JVM ? launchKey(work) : key(work, work.parent);
    boolean needsParent = work.parent != 0 && work.layer != Layer.BATCH && work.ownSite() == null;
    JavaCaller inherited = needsParent ? known.get(parent) : JavaCaller.NONE;
    if (inherited != null) {
      resolve(work, inherited);
    } else {
      waitingByParent.computeIfAbsent(parent, k -> new ArrayList<>(2)).add(work);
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

  private void resolve(ReportSpan work, JavaCaller inherited) {
    work.origin = inherited.then(work);
    resolved.add(work);
  }

  private void handOn() {
    for (ReportSpan work = resolved.poll(); work != null; work = resolved.poll()) {
      next.accept(work);
      if (work.layer != Layer.DEVICE && work.layer != Layer.JVM) {
        announce(key(work, work.id), work.origin);
      }
      if (work.is(Layer.JAVA, Operation.LAUNCH)) {
        announce(launchKey(work), work.origin);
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
  private static long launchKey(ReportSpan work) {
    return ~key(work, work.parent);
  }

  /** Span ids need be unique only within their trace. */
  private static long key(ReportSpan work, long spanId) {
    return spanId + work.traceId.hashCode() * 0x9E3779B97F4A7C15L;
  }
}
