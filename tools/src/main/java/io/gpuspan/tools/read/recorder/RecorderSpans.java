package io.gpuspan.tools.read.recorder;

import io.gpuspan.hooks.flight.FlightEntry;
import io.gpuspan.hooks.flight.FlightEntry.Request;
import io.gpuspan.hooks.flight.FlightFile;
import io.gpuspan.hooks.flight.FlightSpans;
import io.gpuspan.hooks.flight.Outstanding;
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
  private static final Attributes OF_A_BATCH =
      Attributes.builder().put(Keys.LAYER, Layer.BATCH.label()).build();

  private RecorderSpans() {}

  /** Returns how many spans there were. */
  public static int write(RecorderFile recorder, EventSink sink, ReadListener listener)
      throws IOException {
    if (recorder.file().isCutOff()) {
      listener.note(recorder.name() + ": the flight recorder is cut off; read as far as it goes");
    }
    FlightFile file = recorder.file();
    FlightSpans spans = new FlightSpans(file, recorder.now(), unused -> null);
    addHistory(file, spans);
    Outstanding work = Outstanding.of(file, recorder.now());
    work.stalls().forEach(stall -> spans.addStall(stall, true, stall.waiters()));
    if (!recorder.isLive()) {
      (file.hasExited() ? work.knownUnfinished() : work.possiblyUnfinished())
          .forEach(spans::addEnd);
    }
    file.owners(!recorder.isLive()).stream()
        .filter(owner -> owner.objects() > 0 || owner.isMemory())
        .forEach(spans::addOwner);
    file.untracedApis().forEach(spans::addUntraced);
    sink.resource(file.resource().toBuilder().put(Keys.FROM_RECORDER, true).build());
    for (Event span : spans.spans()) {
      sink.accept(span);
    }
    return spans.spans().size();
  }

  /**
   * A call whose parent has been overwritten, or has not ended, hangs from its request or batch.
   */
  private static void addHistory(FlightFile file, FlightSpans spans) {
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

    // Two readings of one recorder give a call the same ids.
    long salt =
        TraceIds.mix(TraceIds.mix(file.started()) + file.pid() + file.wallOffset() / 1_000_000_000);
    Map<Long, Request> batches = new HashMap<>();
    Map<Long, Request> made = new HashMap<>();
    for (FlightEntry call : calls) {
      Request parent = made.getOrDefault(call.parent(), call.request());
      if (parent == null) {
        long end = batchEnds.getOrDefault(call.batch(), call.end());
        parent =
            batches.computeIfAbsent(
                call.batch(),
                id ->
                    spans.span(
                        null, ~id ^ salt, "batch", Layer.BATCH, call.start(), end, OF_A_BATCH));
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
      made.put(
          call.id(),
          spans.span(
              parent,
              call.id() ^ salt,
              call.name(),
              call.layer(),
              call.start(),
              call.end(),
              attributes.build()));
    }
  }
}
