package io.gpuspan.exporter.batch;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.exporter.metrics.GpuMetrics;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.sampling.KernelFilter;
import io.gpuspan.exporter.sampling.Sample;
import io.gpuspan.exporter.sampling.Sampler;
import io.gpuspan.hooks.record.EntryPoint;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.Records;
import io.gpuspan.hooks.record.Symbols;
import io.gpuspan.model.Event;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.model.api.CallKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import java.util.stream.Collectors;

/** The pipeline from batcher to decoder, fed with made-up records on a clock of its own. */
final class Rig implements RecordSource {
  static final long APPLICATION_TRACE = 0xabc;

  final List<Event> events = new ArrayList<>();
  final SpanLedger ledger = new SpanLedger();
  final GcPauses pauses = new GcPauses();
  final Sampler sampler = new Sampler(Sample.parse("all"), 0);
  final Batcher batcher;
  boolean busy;
  long now = 1000;
  private long lastId;

  Rig() {
    this(Set.of(Layer.values()), List.of(), 1 << 20);
  }

  Rig(Set<Layer> layers, List<String> exclude, long limitWords) {
    KernelFilter filter = new KernelFilter(List.of(), exclude, this::text);
    BatchDecoder decoder = new BatchDecoder(this, layers, filter, ledger);
    BatchSelector keeper =
        new BatchSelector(
            sampler,
            filter,
            pauses,
            new GpuMetrics(this::text, true),
            ledger,
            batch -> {
              List<Event> decoded = decoder.decode(batch);
              ledger.exported(decoded.size());
              events.addAll(decoded);
              return true;
            });
    batcher = new Batcher(this, filter, keeper, ledger, new WallClock(), limitWords);
  }

  /** A record that has begun, and is written by {@link #end}. */
  final class Call {
    private long[] words = new long[Records.HEADER_WORDS];

    private Call(Layer layer, Operation operation, int name, long lane, long parent) {
      words[0] = Records.head(layer, layer == Layer.JAVA ? 0 : 1, operation, 0, 0);
      words[1] = Integer.toUnsignedLong(name);
      words[2] = ++lastId;
      words[3] = parent;
      words[4] = lane;
      words[5] = ++now;
    }

    Call api(String name, Operation operation) {
      return new Call(Layer.API, operation, Symbols.of(name), words[4], words[2]);
    }

    /** Promises a device record, which begins now. */
    Call device(String name) {
      words[8]++;
      Operation operation = Records.operation(words, 0);
      Call work = new Call(Layer.DEVICE, operation, Symbols.of(name), words[4], words[2]);
      return operation == Operation.LAUNCH ? work.with(Records.KERNEL_NAME, name) : work;
    }

    Call with(int key, String text) {
      return append((long) key << 56 | Integer.toUnsignedLong(Symbols.of(text)));
    }

    Call flag(int flag) {
      words[0] |= (long) flag << 24;
      return this;
    }

    Call failed(String type) {
      words[1] |= (long) Symbols.of(type) << 32;
      return this;
    }

    private Call append(long word) {
      words = Arrays.copyOf(words, words.length + 1);
      words[words.length - 1] = word;
      words[0] += 1L << 32;
      return this;
    }

    void end() {
      words[6] = words[7] = ++now;
      ledger.seen(Records.spans(words, 0));
      batcher.accept(words, 0);
      batcher.settle();
    }
  }

  Call api(long lane, String name, Operation operation) {
    return new Call(Layer.API, operation, Symbols.of(name), lane, 0);
  }

  Call java(long lane, String name, Operation operation, long applicationSpan) {
    EntryPoint entry = new EntryPoint("jocl", name, operation, CallKind.PLAIN, null);
    Call call = new Call(Layer.JAVA, operation, Symbols.of(entry), lane, 0);
    for (long word : new long[] {0, lane, 0, 0, APPLICATION_TRACE, applicationSpan}) {
      call.append(word);
    }
    return call.flag(Records.PARENT_SAMPLED);
  }

  /** Launches through Java, and returns the device's part, still to be ended. */
  Call launch(long lane, String kernel, long applicationSpan) {
    Call java = java(lane, "CL.launch", Operation.LAUNCH, applicationSpan);
    Call api = java.api("launch", Operation.LAUNCH).with(Records.KERNEL_NAME, kernel);
    Call device = api.device(kernel);
    api.end();
    java.end();
    return device;
  }

  void sync(long lane) {
    api(lane, "finish", Operation.SYNC).flag(Records.SYNCHRONISES).end();
  }

  void flushAfter(long nanos) {
    now += nanos;
    batcher.flush(now, 1);
  }

  /** Ends the run, checks the books, and returns each trace as {@code root(child(..) child)}. */
  List<String> finish() {
    batcher.finish();
    SpanLedger.Totals totals = ledger.totals();
    assertThat(totals.seen())
        .isEqualTo(totals.exported() + totals.sampledOut() + totals.droppedInAll());
    return trees();
  }

  List<String> trees() {
    Set<Long> ids = events.stream().map(Event::id).collect(Collectors.toSet());
    assertThat(ids).hasSameSizeAs(events);
    Map<Long, List<Event>> children = events.stream().collect(Collectors.groupingBy(Event::parent));
    return events.stream()
        .filter(event -> !ids.contains(event.parent()))
        .map(root -> (root.parent() == 0 ? "" : root.parent() + ">") + tree(root, children))
        .toList();
  }

  private static String tree(Event event, Map<Long, List<Event>> children) {
    List<Event> below = children.getOrDefault(event.id(), List.of());
    return below.isEmpty()
        ? event.name()
        : below.stream()
            .map(child -> tree(child, children))
            .collect(Collectors.joining(" ", event.name() + "(", ")"));
  }

  @Override
  public boolean isBusy(long lane) {
    return busy;
  }

  @Override
  public String text(int id) {
    return (String) Symbols.value(id);
  }

  @Override
  public Field field(int key) {
    return new Field("field." + key, Field.Type.STRING);
  }

  @Override
  public void poll(boolean last) {
    throw new UnsupportedOperationException();
  }

  @Override
  public int drain(long[] words, long untilNanos) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void losses(ObjLongConsumer<String> totals) {
    throw new UnsupportedOperationException();
  }
}
