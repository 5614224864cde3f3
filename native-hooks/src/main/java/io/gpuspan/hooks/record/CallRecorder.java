package io.gpuspan.hooks.record;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Keys;
import io.gpuspan.model.api.CallKind;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Records one Java thread's GPU calls. Each {@link #enter} needs one {@link #exit}; in the steady
 * state neither allocates nor locks.
 */
public final class CallRecorder {
  private static final int MAX_DEPTH = 16;
  private static final int MAX_CHARS = 1000;
  private static final int IDS_PER_CLAIM = 1024;

  private static final AtomicLong UNCLAIMED_IDS = new AtomicLong(Records.FIRST_JAVA_ID);

  private static final class Frame {
    EntryPoint entry;
    long id;
    long start;
    int site;
    int error;
    @Nullable String message;
    Attributes.@Nullable Builder attributes;
    int flags;
    boolean attached;
    boolean hasChildren;

    Frame(EntryPoint entry) {
      this.entry = entry;
    }
  }

  private final Transport transport;
  private final boolean virtual;
  private final long threadId;
  private final long lane;
  private final Frame[] frames = new Frame[MAX_DEPTH];
  private int depth;
  private long nextId;
  private String threadName = "";
  private int threadNameHandle;
  private long traceHigh;
  private long traceLow;
  private long applicationSpan;
  private int applicationFlags;

  /** Makes the recorder of the current thread. */
  public CallRecorder(Transport transport, boolean virtual) {
    this.transport = transport;
    this.virtual = virtual;
    threadId = Thread.currentThread().getId();
    lane = virtual || !transport.isNative() ? Records.JAVA_LANE | threadId : 0;
  }

  /** Returns the entry point of the innermost call in progress. */
  public @Nullable EntryPoint current() {
    Frame frame = top();
    return frame == null ? null : frame.entry;
  }

  /** Sets the application's span for the calls that follow. A {@code spanId} of 0 is none. */
  public void applicationSpan(long traceIdHigh, long traceIdLow, long spanId, boolean sampled) {
    traceHigh = traceIdHigh;
    traceLow = traceIdLow;
    applicationSpan = spanId;
    applicationFlags = sampled ? Records.PARENT_SAMPLED : 0;
  }

  /**
   * Starts a call.
   *
   * @param site the symbol of its {@link CallSite}, or 0
   * @param mayPark whether the method can block in Java code. A virtual thread may then change its
   *     carrier, so native calls count as children only between {@link #attach} and {@link #detach}
   */
  public void enter(EntryPoint entry, int site, boolean mayPark) {
    if (depth++ >= MAX_DEPTH) {
      return;
    }
    Frame frame = frames[depth - 1];
    if (frame == null) {
      frame = new Frame(entry);
      frames[depth - 1] = frame;
    }
    if (nextId % IDS_PER_CLAIM == 0) {
      nextId = UNCLAIMED_IDS.getAndAdd(IDS_PER_CLAIM);
    }
    frame.entry = entry;
    frame.id = nextId++;
    frame.site = site;
    frame.error = 0;
    frame.message = null;
    frame.attributes = null;
    frame.flags = 0;
    frame.hasChildren = false;
    frame.attached = !(virtual && mayPark);
    frame.start = System.nanoTime();
    if (frame.attached) {
      attach(frame);
    }
  }

  /** Call right before a native method, inside a call that may park. */
  public void attach() {
    Frame frame = top();
    if (virtual && frame != null) {
      attach(frame);
    }
  }

  private void attach(Frame frame) {
    transport.attach(frame.id, lane, frame.entry.kernelSymbol);
  }

  /** Call right after a native method, before the thread can park. */
  public void detach() {
    Frame frame = top();
    if (virtual && frame != null) {
      frame.hasChildren |= transport.detach();
    }
  }

  /** Sets the innermost call's site, for a caller that finds it only once the call has failed. */
  public void site(int site) {
    Frame frame = top();
    if (frame != null) {
      frame.site = site;
    }
  }

  /** Marks the innermost call as failed, with a symbolic code or an exception's class name. */
  public void fail(String type, @Nullable String message) {
    Frame frame = top();
    if (frame != null) {
      frame.error = Symbols.of(type);
      if (message != null && frame.message == null) {
        frame.message = cut(message);
      }
    }
  }

  /** Adds an attribute to the innermost call's span. */
  public <T> void put(AttributeKey<T> key, T value) {
    Frame frame = top();
    if (frame != null) {
      frame.attributes = frame.attributes == null ? Attributes.builder() : frame.attributes;
      frame.attributes.put(key, cut(value));
      frame.flags |= key.equals(Keys.FALLBACK_REASON) ? Records.FELL_BACK : 0;
    }
  }

  @SuppressWarnings("unchecked") // a text stays a text
  private static <T> T cut(T value) {
    return value instanceof String text && text.length() > MAX_CHARS
        ? (T) text.substring(0, MAX_CHARS)
        : value;
  }

  private static int details(Frame frame) {
    if (frame.message == null && frame.attributes == null) {
      return 0;
    }
    Attributes attributes =
        frame.attributes == null ? Attributes.empty() : frame.attributes.build();
    return RecentValues.add(new CallDetails(frame.message, attributes));
  }

  /** Ends the innermost call. */
  public void exit() {
    Frame frame = top();
    depth = Math.max(0, depth - 1);
    if (frame == null) {
      return;
    }
    Frame outer = top();
    if (frame.entry.kind != CallKind.CHATTY || frame.error != 0) {
      write(frame, outer);
    } else if (transport.detach() || frame.hasChildren) {
      // No span, but its children need the record to find their batch and their trace.
      frame.flags |= Records.NO_SPAN;
      write(frame, outer);
    }
    if (outer != null && outer.attached) {
      attach(outer);
    }
  }

  private void write(Frame frame, @Nullable Frame outer) {
    long end = System.nanoTime();
    if (outer != null) {
      outer.hasChildren = true;
    }
    transport.write(
        frame.entry.head | (long) (frame.flags | applicationFlags) << 24,
        pair(frame.entry.symbol, frame.error),
        frame.id,
        outer == null ? 0 : outer.id,
        lane,
        frame.start,
        end,
        pair(frame.site, details(frame)),
        threadId,
        threadNameHandle(),
        traceHigh,
        traceLow,
        applicationSpan);
  }

  private int threadNameHandle() {
    String name = Thread.currentThread().getName();
    if (!name.equals(threadName) || (!name.isEmpty() && !RecentValues.isFresh(threadNameHandle))) {
      threadName = name;
      threadNameHandle = name.isEmpty() ? 0 : RecentValues.add(cut(name));
    }
    return threadNameHandle;
  }

  private @Nullable Frame top() {
    return depth == 0 || depth > MAX_DEPTH ? null : frames[depth - 1];
  }

  private static long pair(int low, int high) {
    return Integer.toUnsignedLong(low) | (long) high << 32;
  }
}
