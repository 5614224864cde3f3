package io.gpuspan.agent.context;

import io.gpuspan.hooks.record.CallWriter;
import io.gpuspan.hooks.record.TraceStates;
import io.gpuspan.model.Event;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Gives a thread's writer its span. It allocates only for a span's links or trace state. */
@SuppressWarnings("ReferenceEquality") // a span hands out the same strings each time
public final class CurrentSpan {
  private static final int NO_SPAN = -1;

  private final CallWriter writer;
  private final ByteBuffer digits = ByteBuffer.allocate(16);
  private int links = NO_SPAN;
  private TraceStates.@Nullable Entry entered;

  // The latest ids, and their values.
  private String traceId = "";
  private String spanId = "";
  private long traceHigh;
  private long traceLow;
  private long id;

  // A span's children share its state.
  private WeakReference<Object> lastState = new WeakReference<>(null);
  private String lastStateText = "";

  // Of the latest span that had links, which becomes current again after each of its children.
  private long linkedId;
  private int linkedCount;
  private List<Event.Link> linked = List.of();

  public CurrentSpan(CallWriter writer) {
    this.writer = writer;
  }

  boolean is(String traceId, String spanId, int links) {
    return spanId == this.spanId && traceId == this.traceId && links == this.links;
  }

  void set(String traceId, String spanId, boolean isSampled, Object span, int links)
      throws ReflectiveOperationException {
    leave();
    if (traceId != this.traceId) {
      traceHigh = parse(traceId, 0);
      traceLow = parse(traceId, 16);
      this.traceId = traceId;
    }
    if (spanId != this.spanId) {
      id = parse(spanId, 0);
      this.spanId = spanId;
    }
    if (links != 0 && (links != linkedCount || id != linkedId)) {
      linked = SpanLinks.of(span);
      linkedId = id;
      linkedCount = links;
    }
    writer.applicationSpan(traceHigh, traceLow, id, isSampled, links == 0 ? List.of() : linked);
    this.links = links;
  }

  void setState(Object state, Map<?, ?> members) {
    if (!lastState.refersTo(state)) {
      WeakReference<Object> next = new WeakReference<>(state);
      lastStateText = header(members);
      lastState = next;
    }
    entered = TraceStates.RECENT.enter(traceLow, id, lastStateText);
  }

  void clear() {
    if (links != NO_SPAN) {
      leave();
      writer.applicationSpan(0, 0, 0, false, List.of());
      links = NO_SPAN;
    }
  }

  private void leave() {
    if (entered != null) {
      entered.leave();
      entered = null;
    }
  }

  /** Returns a trace state as W3C's header has it. */
  static String header(Map<?, ?> members) {
    StringJoiner text = new StringJoiner(",");
    for (Map.Entry<?, ?> member : members.entrySet()) {
      text.add(member.getKey() + "=" + member.getValue());
    }
    return text.toString();
  }

  /**
   * Reads 16 hexadecimal digits, eight at a time: one by one, they cost as much as all the rest.
   */
  @SuppressWarnings("deprecation") // it copies an ASCII text as it is
  private long parse(String hex, int start) {
    hex.getBytes(start, start + 16, digits.array(), 0);
    return pack(digits.getLong(0)) << 32 | pack(digits.getLong(8));
  }

  private static long pack(long ascii) {
    long x = (ascii & 0x0f0f0f0f0f0f0f0fL) + 9 * (ascii >> 6 & 0x0101010101010101L);
    x = (x | x >> 4) & 0x00ff00ff00ff00ffL;
    x = (x | x >> 8) & 0x0000ffff0000ffffL;
    return (x | x >> 16) & 0xffffffffL;
  }
}
