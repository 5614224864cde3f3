package io.gpuspan.tools.report;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.CaptureProtocol;
import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.tools.read.run.ApplicationSpan;
import io.gpuspan.tools.read.run.MetricPoint;
import io.gpuspan.tools.read.run.RunSink;
import io.gpuspan.tools.report.tables.Table.Row;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Makes up the trace of one process, in the shape that the agent gives it, on a simple clock. */
final class Trace {
  static final long US = 1_000;
  static final long MS = 1_000_000;
  static final long MIB = 1 << 20;

  final List<Span> spans = new ArrayList<>();
  long now = 1_700_000_000_000_000_000L;
  private final Attributes.Builder resource = Attributes.builder().put(Keys.SERVICE_NAME, "app");
  private final List<Function<Attributes, MetricPoint>> metrics = new ArrayList<>();
  private Span batch;
  String function = "com.example.App.main";

  Trace() {
    nextBatch();
  }

  /** Sets up, uploads once, runs a substantial kernel 200 times with a short pause, downloads. */
  static Trace healthy() {
    Trace trace = new Trace().sample("auto");
    trace.open("/dev/kfd");
    trace.open("/dev/dri/renderD129").fails("ENOENT");
    trace.pause(80 * MS);
    for (long program = 0; program < 10; program++) {
      trace.build(10, program);
    }
    for (int buffer = 0; buffer < 50; buffer++) {
      trace.pin(trace.call(11, Operation.ALLOC, "clCreateBuffer", 20 * US));
    }
    trace.copy(12, "host_to_device", 64 * MIB, 8 * MS);
    for (int step = 0; step < 200; step++) {
      trace.launch(13, "simulate", MS);
      trace.nextBatch();
    }
    trace.pause(3 * MS);
    trace.copy(14, "device_to_host", 64 * MIB, 8 * MS);
    for (int buffer = 0; buffer < 50; buffer++) {
      trace.call(15, Operation.FREE, "clReleaseMemObject", US);
    }
    return trace;
  }

  static Report report(Trace... processes) {
    return report(new Reporter(), processes);
  }

  static Report report(Reporter reporter, Trace... processes) {
    for (int i = 0; i < processes.length; i++) {
      processes[i].resource.put(Keys.PROCESS_ID, i + 1L);
      processes[i].feed(reporter);
    }
    return reporter.report();
  }

  static List<Row> rows(Report report, String key) {
    return report.tables().stream().filter(t -> t.key().equals(key)).findAny().orElseThrow().rows();
  }

  void feed(RunSink sink) {
    try {
      sink.resource(resource.build());
      for (Span span : spans) {
        Event event = span.event();
        if (span.isOwn) {
          sink.applicationSpan(
              new ApplicationSpan(
                  resource.build(),
                  event.traceId(),
                  span.id,
                  event.parent(),
                  span.name,
                  span.isEntry,
                  event.startNs(),
                  event.endNs(),
                  Attributes.empty(),
                  null));
        } else {
          sink.accept(event);
        }
      }
      for (Function<Attributes, MetricPoint> point : metrics) {
        sink.metric(point.apply(resource.build()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  final class Span {
    final Attributes.Builder attributes = Attributes.builder();
    final long id = spans.size() + 1L;
    final Span parent;
    final Layer layer;
    final String name;
    long start = now;
    long duration;
    String failure;
    boolean isOwn;
    boolean isEntry;

    Span(Span parent, Layer layer, Operation operation, String name, long duration) {
      this.parent = parent;
      this.layer = layer;
      this.name = name;
      this.duration = duration;
      attributes.put(Keys.LAYER, layer.label()).put(Keys.OPERATION, operation.label());
      spans.add(this);
    }

    <T> Span with(AttributeKey<T> key, T value) {
      attributes.put(key, value);
      return this;
    }

    Span fails(String error) {
      failure = "";
      return with(Keys.ERROR_TYPE, error);
    }

    Event event() {
      Span root = this;
      while (root.parent != null) {
        root = root.parent;
      }
      return new Event(
          "%032x".formatted(root.id),
          id,
          parent == null ? 0 : parent.id,
          name,
          layer,
          start,
          start + duration,
          attributes.build(),
          failure);
    }
  }

  Trace sample(String option) {
    resource.put(Keys.SAMPLE, option);
    return this;
  }

  Trace captured() {
    resource.put(CaptureProtocol.IS_CAPTURE, true);
    return sample("all");
  }

  Trace repeat(int times, Consumer<Trace> body) {
    for (int i = 0; i < times; i++) {
      body.accept(this);
      nextBatch();
    }
    return this;
  }

  /** Adds a server's span of the application around some work, within any that is open. */
  Span request(String name, Runnable work) {
    Span outer = batch;
    Span request = new Span(outer.isOwn ? outer : null, Layer.BATCH, Operation.OTHER, name, 0);
    request.isOwn = true;
    request.isEntry = true;
    batch = request;
    work.run();
    batch = outer;
    request.duration = now - request.start;
    return request;
  }

  Span summary(long launches, long blockedNs) {
    Span summary = new Span(batch, Layer.BATCH, Operation.OTHER, "GPU summary", blockedNs);
    now += blockedNs;
    return summary.with(Keys.SUMMARY_LAUNCHES, launches).with(Keys.SUMMARY_BLOCKED_NS, blockedNs);
  }

  /** Adds an export of a kernel's histogram, in which all runs took the same time. */
  Trace kernelMetric(String kernel, long count, long eachNs, boolean isDelta) {
    Attributes labels =
        Attributes.builder().put(Keys.KERNEL_NAME, kernel).put(Keys.DEVICE_NAME, "gpu0").build();
    long time = now++;
    double seconds = (double) eachNs / 1e9;
    metrics.add(
        0,
        process ->
            new MetricPoint(
                process,
                "gpu.kernel.duration",
                labels,
                1,
                time,
                isDelta,
                seconds * (double) count,
                count,
                seconds));
    return this;
  }

  Trace without(Layer... layers) {
    spans.removeIf(span -> List.of(layers).contains(span.layer));
    return this;
  }

  Span nextBatch() {
    batch = new Span(null, Layer.BATCH, Operation.OTHER, "batch", 0);
    return batch;
  }

  Span java(int line, Operation operation, String name, long duration) {
    return new Span(batch, Layer.JAVA, operation, name, duration)
        .with(Keys.CODE_FUNCTION, function)
        .with(Keys.CODE_FILE, "App.java")
        .with(Keys.CODE_LINE, (long) line);
  }

  /** Adds a Java call and the runtime call inside it, and returns the latter. */
  Span call(int line, Operation operation, String name, long duration) {
    Span java = java(line, operation, "CL." + name, duration + US);
    Span call = new Span(java, Layer.API, operation, name, duration);
    now += java.duration;
    return call;
  }

  /** Adds a launch on three layers, waits for it, and returns the device's span. */
  Span launch(int line, String kernel, long duration) {
    Span call = call(line, Operation.LAUNCH, "clEnqueueNDRangeKernel", 4 * US);
    return onAllLayers(
        onDevice(call, Operation.LAUNCH, kernel, duration), Keys.KERNEL_NAME, kernel);
  }

  Span copy(int line, String direction, long bytes, long duration) {
    Span call = call(line, Operation.COPY, "clEnqueueCopy", 4 * US);
    Span copy =
        onAllLayers(onDevice(call, Operation.COPY, "copy", duration), Keys.COPY_BYTES, bytes);
    call.with(Keys.COPY_DIRECTION, direction);
    return copy.with(Keys.COPY_DIRECTION, direction);
  }

  Span build(int line, long hash) {
    call(line, Operation.BUILD, "clCreateProgramWithSource", US).with(Keys.PROGRAM_HASH, hash);
    return call(line, Operation.BUILD, "clBuildProgram", 30 * MS).with(Keys.PROGRAM_HASH, hash);
  }

  Span pin(Span call) {
    return new Span(call, Layer.DRIVER, Operation.ALLOC, "AMDKFD_IOC_ALLOC_MEMORY_OF_GPU", 200 * US)
        .with(Keys.MEMORY_PINNED, true)
        .with(Keys.MEMORY_BYTES, 4 * MIB);
  }

  Span open(String node) {
    return new Span(batch, Layer.DRIVER, Operation.OTHER, "openat", US)
        .with(Keys.DEVICE_NODE, node);
  }

  Span pause(long duration) {
    Span pause = new Span(batch, Layer.JVM, Operation.OTHER, "GC pause", duration);
    now += duration;
    return pause;
  }

  private Span onDevice(Span call, Operation operation, String name, long duration) {
    Span work = new Span(call, Layer.DEVICE, operation, name, duration);
    now += duration;
    return work.with(Keys.DEVICE_NAME, "gpu0").with(Keys.QUEUE_WAIT_NS, 5 * US);
  }

  private static <T> Span onAllLayers(Span work, AttributeKey<T> key, T value) {
    work.parent.with(key, value).parent.with(key, value);
    return work.with(key, value);
  }
}
