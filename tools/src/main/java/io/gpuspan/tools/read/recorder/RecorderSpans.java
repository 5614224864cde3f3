package io.gpuspan.tools.read.recorder;

import io.gpuspan.hooks.flight.FlightEntry;
import io.gpuspan.hooks.flight.FlightEntry.Request;
import io.gpuspan.hooks.flight.FlightFile;
import io.gpuspan.hooks.flight.InFlight;
import io.gpuspan.hooks.flight.IncidentSpans;
import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.EventSink;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.model.TraceIds;
import io.gpuspan.tools.read.timeline.ReadListener;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Makes spans of all that a flight recorder holds: incidents, owners and the latest calls. */
public final class RecorderSpans {
  private final RecorderFile recorder;
  private final FlightFile file;
  private final long salt;

  private RecorderSpans(RecorderFile recorder) {
    this.recorder = recorder;
    file = recorder.file();
    salt =
        TraceIds.mix(TraceIds.mix(file.started()) + file.pid() + file.wallOffset() / 1_000_000_000);
  }

  /** Returns how many spans there were. */
  public static int write(RecorderFile recorder, EventSink sink, ReadListener listener)
      throws IOException {
    if (recorder.file().isCutOff()) {
      listener.note(recorder.name() + ": the flight recorder is cut off; read as far as it goes");
    }
    RecorderSpans reader = new RecorderSpans(recorder);
    List<Event> spans = new ArrayList<>(reader.history());
    spans.addAll(reader.incidents());
    sink.resource(recorder.file().resource().toBuilder().put(Keys.FROM_RECORDER, true).build());
    for (Event span : spans) {
      sink.accept(span);
    }
    return spans.size();
  }

  private List<Event> incidents() {
    IncidentSpans spans = new IncidentSpans(file, recorder.now(), unused -> null);
    InFlight work = InFlight.of(file, recorder.now());
    work.stalls().forEach(stall -> spans.addStall(stall, true, stall.waiters()));
    if (!recorder.isLive()) {
      (file.hasExited() ? work.knownUnfinished() : work.possiblyUnfinished())
          .forEach(spans::addEnd);
    }
    file.owners().stream().filter(owner -> owner.objects() > 0).forEach(spans::addOwner);
    return spans.spans();
  }

  /**
   * A call whose parent has been overwritten, or has not ended, hangs from its request or batch.
   */
  private List<Event> history() {
    Map<Long, FlightEntry> ended = new HashMap<>();
    Map<Long, FlightFile.Failure> failures = new HashMap<>();
    file.failures().forEach(failure -> failures.put(failure.call().id(), failure));
    failures.forEach((id, failure) -> ended.put(id, failure.call()));
    file.calls().forEach(call -> ended.put(call.id(), call));
    ended.values().removeIf(call -> !call.hasEnded() || call.isChatty());

    List<FlightEntry> calls = new ArrayList<>(ended.values());
    calls.sort(Comparator.comparingLong(FlightEntry::start).thenComparing(FlightEntry::id));
    Map<Long, Set<String>> kernelsInside = new HashMap<>();
    Map<Long, Long> batchEnds = new HashMap<>();
    for (FlightEntry call : calls) {
      batchEnds.merge(call.batch(), call.end(), Math::max);
      if (call.kernel() != null) {
        kernelsInside.computeIfAbsent(call.parent(), unused -> new HashSet<>()).add(call.work());
      }
    }

    List<Event> spans = new ArrayList<>();
    Map<Long, Request> batches = new HashMap<>();
    Map<Long, Request> made = new HashMap<>();
    for (FlightEntry call : calls) {
      Request parent = made.getOrDefault(call.parent(), call.request());
      if (parent == null) {
        long end = batchEnds.getOrDefault(call.batch(), call.end());
        parent = batches.computeIfAbsent(call.batch(), id -> addBatch(spans, call, end));
      }
      Attributes.Builder attributes = call.attributes(call.layer());
      Set<String> kernels = kernelsInside.getOrDefault(call.id(), Set.of());
      if (kernels.size() == 1 && call.operation() == Operation.LAUNCH && call.kernel() == null) {
        attributes.put(Keys.KERNEL_NAME, kernels.iterator().next());
      }
      FlightFile.Failure failure = failures.get(call.id());
      if (failure != null) {
        attributes.put(AttributeKey.stringKey(failure.attribute()), failure.explanation());
      }
      spans.add(span(parent, id(call.id()), call, attributes.build()));
      made.put(call.id(), new Request(parent.traceId(), id(call.id())));
    }
    return spans;
  }

  private Event span(Request parent, long id, FlightEntry call, Attributes attributes) {
    return new Event(
        parent.traceId(),
        id,
        parent.span(),
        call.name(),
        call.layer(),
        call.start() + file.wallOffset(),
        call.end() + file.wallOffset(),
        attributes,
        call.error());
  }

  private Request addBatch(List<Event> spans, FlightEntry first, long end) {
    long id = id(~first.batch());
    String traceId = TraceIds.of(id(id), id(id + 1));
    spans.add(
        new Event(
            traceId,
            id,
            0,
            "batch",
            Layer.BATCH,
            first.start() + file.wallOffset(),
            end + file.wallOffset(),
            Attributes.builder().put(Keys.LAYER, Layer.BATCH.label()).build(),
            null));
    return new Request(traceId, id);
  }

  private long id(long of) {
    return TraceIds.mix(of ^ salt) | 1;
  }
}
