package io.gpuspan.tools.read.timeline;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.EventSink;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.model.TraceIds;
import io.gpuspan.tools.read.entry.DeviceEntries;
import io.gpuspan.tools.read.entry.Entry;
import io.gpuspan.tools.read.entry.Profile;
import io.gpuspan.tools.read.entry.RangeEntries;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes events of entries that arrive in the order of time. A call's parent is the call around it
 * on its thread, and device work's is the call with its correlation id. As in the live agent, a
 * trace is one thread's work up to its next synchronising call; but no span is added as its root. A
 * Java call that names its request goes into that trace instead.
 */
public final class ParentLinker {
  // A trace takes no more top-level spans, nested calls or device work once it has this many spans.
  // What lies in a Java call is exempt, or its line's sums would be short.
  private static final int FULL_FOR_ROOTS = 1_000;
  private static final int FULL_FOR_CALLS = 2_000;
  private static final int FULL_FOR_WORK = 10_000;

  private static final long LONGEST_TRACE_NS = TimeUnit.SECONDS.toNanos(10);
  private static final int MAX_DEPTH = 256;
  private static final int MAX_STRANDS = 50_000;

  static final class Trace {
    private final String id;
    private final long start;
    private int spans;

    private Trace(String id, long start) {
      this.id = id;
      this.start = start;
    }
  }

  /** An entry that has been handed on, and may yet become a parent. */
  private record Linked(Entry entry, Trace trace, long id, boolean isInJavaCall) {}

  /** A thread, or with {@code device} the work of a process whose calls are not in the log. */
  private record StrandKey(long pid, long tid, boolean device) {}

  private static final class Strand {
    final Deque<Linked> open = new ArrayDeque<>();
    @Nullable Trace trace;
  }

  private final EventSink sink;
  private final Function<@Nullable Profile, Attributes> resources;
  private Attributes resourceOfRun = Attributes.empty();
  private @Nullable Profile profile;
  private final Map<StrandKey, Strand> strands = new HashMap<>();
  private final RecentCalls calls = new RecentCalls();
  private SplittableRandom ids = new SplittableRandom(0);
  private long announcedPid = -1;
  private boolean hasJavaCalls;
  private boolean hasLinkedKernels;
  private boolean hasLooseKernels;

  /** {@code resources} describes the processes of a profile, or of the logs, but for the pid. */
  public ParentLinker(EventSink sink, Function<@Nullable Profile, Attributes> resources) {
    this.sink = sink;
    this.resources = resources;
  }

  /** Forgets earlier entries. Ids follow from the seed, so equal input gives equal output. */
  void nextRun(long seed, @Nullable Profile of) {
    profile = of;
    resourceOfRun = resources.apply(of);
    announcedPid = -1;
    strands.clear();
    calls.clear();
    ids = new SplittableRandom(ids.nextLong() ^ seed);
  }

  void add(Entry entry) throws IOException {
    if (entry.layer == Layer.DEVICE) {
      addWork(entry);
    } else {
      addCall(entry);
    }
  }

  private void addCall(Entry call) throws IOException {
    Strand thread = strand(new StrandKey(call.pid, call.tid, false));
    boolean nests = call.tid != 0 && call.clock != Entry.Clock.NONE;
    Linked parent = nests ? around(call, thread.open) : null;
    RangeEntries.Request request = RangeEntries.requestOf(call);
    boolean isBelowJava = parent != null && parent.isInJavaCall();
    boolean isInJavaCall = isBelowJava || call.layer == Layer.JAVA;
    boolean mayEndTrace = isInJavaCall;
    Trace trace;
    long parentId = 0;
    if (request != null && (parent == null || !parent.trace().id.equals(request.traceId()))) {
      trace = new Trace(request.traceId(), call.start);
      parentId = request.spanId();
    } else if (parent != null && (isBelowJava || parent.trace().spans < FULL_FOR_CALLS)) {
      trace = parent.trace();
      parentId = parent.id();
    } else {
      call.put(Keys.RANGE_NAME, parent == null ? null : rangeAround(parent, thread.open));
      trace = currentTrace(thread, call);
      mayEndTrace = true;
    }
    Linked linked = new Linked(call, trace, emit(call, trace, parentId), isInJavaCall);
    if (mayEndTrace && synchronises(call)) {
      thread.trace = null;
    }
    if (nests && call.encloses && thread.open.size() < MAX_DEPTH) {
      thread.open.push(linked);
    }
    hasJavaCalls |= isInJavaCall;
    calls.add(call, trace, linked.id(), isInJavaCall);
  }

  /**
   * Whether the log has both Java calls and kernels, but nothing that ties any kernel to a call.
   */
  boolean lacksLaunchCalls() {
    return hasJavaCalls && hasLooseKernels && !hasLinkedKernels;
  }

  /** Returns the name of the nearest range around a call, given the nearest entry around it. */
  private static @Nullable String rangeAround(Linked parent, Deque<Linked> open) {
    return open.stream()
        .dropWhile(outer -> !outer.equals(parent))
        .filter(outer -> outer.entry().layer == Layer.RANGE)
        .findFirst()
        .map(outer -> outer.entry().name)
        .orElse(null);
  }

  private static @Nullable Linked around(Entry call, Deque<Linked> open) {
    while (!open.isEmpty() && open.peek().entry().end <= call.start) {
      open.pop();
    }
    for (Linked outer : open) {
      if (call.end <= outer.entry().end && call.start < outer.entry().end) {
        return outer;
      }
    }
    return null;
  }

  /** A blocking download counts, so that upload, launch and download share a trace. */
  private static boolean synchronises(Entry call) {
    return call.layer == Layer.API
        && (call.operation == Operation.SYNC
            || (call.operation == Operation.COPY
                && "device_to_host".equals(call.get(Keys.COPY_DIRECTION))
                && !call.name.contains("Async")));
  }

  private void addWork(Entry work) throws IOException {
    RecentCalls.Call call = calls.find(work);
    if (call != null && isHsaCopy(work) && !"hsa".equals(call.api)) {
      call = null; // Older roctracers print a running number in place of the id.
    }
    if (call != null) {
      inherit(work, call);
    }
    if (profile != null) {
      profile.complete(work);
    }
    if (work.operation == Operation.LAUNCH) {
      hasLinkedKernels |= call != null;
      hasLooseKernels |= call == null;
    }
    if (call != null && (call.isInJavaCall || call.trace.spans < FULL_FOR_WORK)) {
      emit(work, call.trace, call.spanId);
    } else {
      emit(work, currentTrace(strand(new StrandKey(work.pid, 0, true)), work), 0);
    }
  }

  /** Only the HSA runtime's own records of copies have no direction. */
  private static boolean isHsaCopy(Entry work) {
    return work.operation == Operation.COPY
        && "hsa".equals(work.api)
        && work.get(Keys.COPY_DIRECTION) == null;
  }

  /** Logs give a copy's size, and often a kernel's name and grid, only with the call. */
  private static void inherit(Entry work, RecentCalls.Call call) {
    work.pid = call.pid == 0 ? work.pid : call.pid;
    work.tid = call.tid == 0 ? work.tid : call.tid;
    if (call.layer != Layer.API) {
      return;
    }
    work.api = call.api == null ? work.api : call.api;
    if (work.operation != call.operation || work.get(Keys.COPY_MIGRATION) != null) {
      return;
    }
    for (Entry.Detail detail : call.details) {
      if (work.get(detail.key()) == null && !detail.key().equals(Keys.RANGE_NAME)) {
        work.ownDetails().add(detail);
      }
    }
    if (work.operation == Operation.LAUNCH && work.get(Keys.KERNEL_NAME) instanceof String kernel) {
      work.name = kernel;
    } else if (work.get(Keys.COPY_DIRECTION) instanceof String direction) {
      work.name = DeviceEntries.copyName(direction);
    }
  }

  private Strand strand(StrandKey key) {
    if (strands.size() > MAX_STRANDS) {
      strands.clear();
    }
    return strands.computeIfAbsent(key, unused -> new Strand());
  }

  private Trace currentTrace(Strand strand, Entry entry) {
    Trace trace = strand.trace;
    if (trace == null
        || trace.spans >= FULL_FOR_ROOTS
        || entry.start - trace.start > LONGEST_TRACE_NS) {
      trace = new Trace(TraceIds.of(nextId(), nextId()), entry.start);
      strand.trace = trace;
    }
    return trace;
  }

  private long nextId() {
    long id = ids.nextLong();
    return id == 0 ? nextId() : id;
  }

  /** Returns the id of the span. */
  private long emit(Entry entry, Trace trace, long parent) throws IOException {
    if (entry.pid != announcedPid) {
      announcedPid = entry.pid;
      Attributes.Builder resource = resourceOfRun.toBuilder();
      sink.resource((entry.pid == 0 ? resource : resource.put(Keys.PROCESS_ID, entry.pid)).build());
    }
    long id = nextId();
    trace.spans++;
    sink.accept(
        new Event(
            trace.id,
            id,
            parent,
            entry.name,
            entry.layer,
            entry.start,
            entry.end,
            attributes(entry),
            entry.error));
    return id;
  }

  private static Attributes attributes(Entry entry) {
    Attributes.Builder attributes = Attributes.builder();
    attributes.add(Keys.LAYER, entry.layer.label());
    attributes.add(Keys.OPERATION, entry.operation.label());
    attributes.add(Keys.API, entry.api);
    attributes.add(Keys.OS_THREAD_ID, entry.tid == 0 ? null : entry.tid);
    attributes.add(Keys.CORRELATION_ID, entry.correlation == 0 ? null : entry.correlation);
    attributes.add(Keys.ERROR_TYPE, entry.error);
    attributes.add(Keys.UNTIMED, entry.untimed ? true : null);
    for (Entry.Detail detail : entry.details()) {
      if (entry.layer != Layer.JAVA || !detail.key().equals(RangeEntries.REQUEST)) {
        attributes.add(detail.key(), detail.value());
      }
    }
    return attributes.build();
  }
}
