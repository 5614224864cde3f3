package io.gpuspan.hooks.flight;

import io.gpuspan.hooks.flight.FlightEntry.Request;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.CallSite;
import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.TraceIds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns what a flight recorder shows into spans. An incident is one span that names its finding and
 * gives the evidence, with the unfinished calls and commands beneath it. All of them end now.
 */
public final class FlightSpans {
  private static final int MAX_LINES_OF_AN_END = 8;

  private final FlightFile file;
  private final Function<FlightEntry.Caller, @Nullable String> stackTraces;
  private final List<Event> spans = new ArrayList<>();
  private final long now;
  private final long wallOffset;
  private long seed;

  /** {@code stackTraces} knows those of the threads that are alive, if any. */
  public FlightSpans(
      FlightFile file, long now, Function<FlightEntry.Caller, @Nullable String> stackTraces) {
    this.file = file;
    this.now = now;
    this.stackTraces = stackTraces;
    wallOffset = file.wallOffset();
    seed = TraceIds.mix(now + wallOffset) + TraceIds.mix(file.pid() + file.started());
  }

  public List<Event> spans() {
    return spans;
  }

  /**
   * Adds a stall, once in each request that it concerns.
   *
   * @param withCommand false if its command has been reported before
   * @param waiters those that have not been
   */
  public void addStall(Holdup stall, boolean withCommand, List<BusyThread> waiters) {
    Attributes.Builder root =
        describe(stall, stall.blamed(), "stalled", Evidence.ofStall(stall, now))
            .put(Keys.KEPT_FOR, "stall");
    add("GPU stall", root.build(), stall, withCommand ? stall.blamed() : null, waiters);
  }

  /** Adds what was unfinished when the process ended, once for each line that it may stem from. */
  public void addEnd(Holdup holdup) {
    Map<@Nullable CallSite, FlightEntry> byLine = new LinkedHashMap<>();
    boolean launches = holdup.suspects().stream().anyMatch(one -> one.kernel() != null);
    for (int i = holdup.suspects.size() - 1; i >= 0; i--) {
      FlightEntry suspect = holdup.suspects.get(i);
      if ((!launches || suspect.kernel() != null) && byLine.size() < MAX_LINES_OF_AN_END) {
        byLine.putIfAbsent(suspect.site(), suspect);
      }
    }
    String evidence = Evidence.ofEnd(holdup, now);
    List<BusyThread> waiters = holdup.waiters();
    for (FlightEntry blamed : byLine.isEmpty() ? List.of(holdup.first()) : byLine.values()) {
      Attributes root = describe(holdup, blamed, "ended_in_flight", evidence).build();
      add("GPU work in flight", root, holdup, blamed, waiters);
      waiters = List.of();
    }
  }

  /** Says that the process has loaded an API whose work is not traced. */
  public void addUntraced(String api) {
    Attributes.Builder attributes =
        Attributes.builder().put(Keys.LAYER, Layer.BATCH.label()).put(Keys.UNTRACED_API, api);
    span(null, "GPU API not traced", Layer.BATCH, now, attributes.build());
  }

  /** Adds what a line holds, with its finding if it has one. */
  public void addOwner(Owner owner) {
    Attributes.Builder attributes =
        owner
            .labels()
            .put(Keys.LAYER, Layer.BATCH.label())
            .put(Keys.OBJECT_TYPE, owner.type())
            .put(Keys.OBJECT_FUNCTION, owner.function())
            .put(Keys.OBJECT_COUNT, owner.objects())
            .put(Keys.LIVE_BYTES, owner.isMemory() ? owner.bytes() : null)
            .put(Keys.PEAK_BYTES, owner.isMemory() ? owner.peakBytes() : null)
            .put(Keys.THREAD_NAME, owner.hasSeveralThreads() ? null : owner.thread());
    if (owner.finding() != null) {
      attributes.put(Keys.INCIDENT, owner.finding()).put(Keys.EVIDENCE, Evidence.ofOwner(owner));
    }
    String name = owner.isMemory() ? "GPU memory held" : "GPU objects held";
    span(null, name, Layer.BATCH, owner.firstAt(), attributes.build());
  }

  private static Attributes.Builder describe(
      Holdup holdup, FlightEntry blamed, String finding, String evidence) {
    boolean oneKernel = true;
    for (FlightEntry suspect : holdup.suspects) {
      oneKernel &=
          !Objects.equals(suspect.site(), blamed.site())
              || Objects.equals(suspect.kernel(), blamed.kernel());
    }
    Attributes.Builder attributes =
        Attributes.builder()
            .put(Keys.LAYER, Layer.BATCH.label())
            .put(Keys.INCIDENT, finding)
            .put(Keys.EVIDENCE, evidence)
            .put(Keys.UNFINISHED, true)
            .put(Keys.CORRELATION_ID, holdup.first().id())
            .put(Keys.KERNEL_NAME, oneKernel ? blamed.kernel() : null);
    CallSite site = blamed.site();
    return site == null ? attributes : site.addTo(attributes);
  }

  private void add(
      String name,
      Attributes root,
      Holdup holdup,
      @Nullable FlightEntry blamed,
      List<BusyThread> waiters) {
    long start = holdup.first().start();
    for (BusyThread waiter : waiters) {
      start = Math.min(start, waiter.calls().get(0).start());
    }
    Map<String, Request> roots = new HashMap<>();
    String keptFor = root.get(Keys.KEPT_FOR);
    if (blamed != null) {
      Request parent = rootFor(blamed, roots, name, start, root);
      if (holdup.culprit() != null) {
        addCommand(parent, blamed, keptFor);
      }
    }
    for (BusyThread waiter : waiters) {
      Request parent = rootFor(waiter.blocked(), roots, name, start, root);
      String stack = stackTraces.apply(waiter.blocked().caller());
      for (FlightEntry call : waiter.calls()) {
        Attributes.Builder attributes = unfinished(call, call.layer(), keptFor);
        attributes.put(Keys.STACK_TRACE, stack);
        parent = span(parent, call.name(), call.layer(), call.start(), attributes.build());
        stack = null;
      }
    }
  }

  /** Returns the incident's span in the entry's request, which it makes at the first need. */
  private Request rootFor(
      FlightEntry entry,
      Map<String, Request> roots,
      String name,
      long start,
      Attributes attributes) {
    Request request = entry.request();
    String key = request == null ? "" : request.traceId() + request.span();
    Request root = roots.get(key);
    if (root == null) {
      root = span(request, name, Layer.BATCH, start, attributes);
      roots.put(key, root);
    }
    return root;
  }

  /** When it began on the device is not known, so its span begins where it was enqueued. */
  private void addCommand(Request parent, FlightEntry command, @Nullable String keptFor) {
    Layer layer = command.layer() == Layer.JAVA ? Layer.JAVA : Layer.DEVICE;
    Attributes.Builder attributes =
        unfinished(command, layer, keptFor).put(Keys.CORRELATION_ID, command.id());
    Device device = file.deviceOfQueue(command.queue());
    if (device != null) {
      device.addTo(attributes);
    }
    span(parent, command.work(), layer, command.start(), attributes.build());
  }

  private static Attributes.Builder unfinished(
      FlightEntry entry, Layer layer, @Nullable String keptFor) {
    return entry.attributes(layer).put(Keys.UNFINISHED, true).put(Keys.KEPT_FOR, keptFor);
  }

  /** Adds a span that ends now. */
  private Request span(
      @Nullable Request parent, String name, Layer layer, long start, Attributes attributes) {
    // A stall and a leak may be reported at one moment, each by an instance of its own.
    long source = ++seed + TraceIds.mix(name.hashCode());
    return span(parent, source, name, layer, start, Math.max(start, now), attributes);
  }

  /**
   * Returns the new span as a parent. Without a parent of its own, it begins a trace. Its ids
   * follow from {@code source}.
   */
  public Request span(
      @Nullable Request parent,
      long source,
      String name,
      Layer layer,
      long start,
      long end,
      Attributes attributes) {
    long id = TraceIds.mix(source) | 1;
    String traceId =
        parent != null ? parent.traceId() : TraceIds.of(TraceIds.mix(id), TraceIds.mix(id + 1));
    spans.add(
        new Event(
            traceId,
            id,
            parent != null ? parent.span() : 0,
            name,
            layer,
            start + wallOffset,
            end + wallOffset,
            attributes,
            attributes.get(Keys.ERROR_TYPE)));
    return new Request(traceId, id);
  }
}
