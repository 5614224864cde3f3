package io.gpuspan.agent.context;

import io.gpuspan.agent.account.CurrentAccount;
import io.gpuspan.hooks.record.CallWriter;
import io.gpuspan.hooks.record.TraceStates;
import io.gpuspan.model.Event;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Gives a thread's writer its span. It allocates only for a span's links or trace state. */
@SuppressWarnings("ReferenceEquality") // a span hands out the same strings each time
public final class CurrentSpan {
  private static final int NO_SPAN = -1;

  final CurrentAccount account;

  private final CallWriter writer;
  private final HexIds ids = new HexIds();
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

  public CurrentSpan(CallWriter writer, CurrentAccount account) {
    this.account = account;
    this.writer = writer;
  }

  boolean is(String traceId, String spanId, int links) {
    return spanId == this.spanId && traceId == this.traceId && links == this.links;
  }

  void set(String traceId, String spanId, boolean isSampled, Object span, int links)
      throws ReflectiveOperationException {
    leave();
    if (traceId != this.traceId) {
      traceHigh = ids.parse(traceId, 0);
      traceLow = ids.parse(traceId, 16);
      this.traceId = traceId;
    }
    if (spanId != this.spanId) {
      id = ids.parse(spanId, 0);
      this.spanId = spanId;
    }
    if (links != 0 && (links != linkedCount || id != linkedId)) {
      linked = SpanLinks.of(span);
      linkedId = id;
      linkedCount = links;
    }
    writer.applicationSpan(traceHigh, traceLow, id, isSampled, links == 0 ? List.of() : linked);
    account.setSpan(traceLow, id);
    this.links = links;
  }

  /** For a tracer whose ids are numbers, and whose spans have neither links nor a state. */
  void set(long traceHigh, long traceLow, long id, boolean isSampled) {
    if (links == 0 && id == this.id && traceLow == this.traceLow) {
      return;
    }
    leave();
    traceId = spanId = "";
    this.traceHigh = traceHigh;
    this.traceLow = traceLow;
    this.id = id;
    writer.applicationSpan(traceHigh, traceLow, id, isSampled, List.of());
    account.setSpan(traceLow, id);
    links = 0;
  }

  /** Returns 0 outside any span. */
  public long id() {
    return links == NO_SPAN ? 0 : id;
  }

  /** Has the thread work for nobody, until its span is next read. */
  public void forget() {
    clear();
    account.baggage().clear();
    account.settle();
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
      account.setSpan(0, 0);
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
}
