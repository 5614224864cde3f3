package io.gpuspan.tools.write;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.MinimalPrettyPrinter;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.DeviceIdentity;
import io.gpuspan.model.Event;
import io.gpuspan.model.EventSink;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Chrome's trace JSON, which ui.perfetto.dev opens, with an arrow from each call to its work. */
public final class PerfettoWriter implements EventSink {
  /** How many calls, and how many device spans, may wait for the other end of their arrow. */
  private static final int WINDOW = 100_000;

  /** Times count from this long before the first event, where a double still holds nanoseconds. */
  private static final long ORIGIN_MARGIN_NS = TimeUnit.DAYS.toNanos(30);

  /** Ids made up for tracks start above Linux's largest process id. */
  private static final long FIRST_TRACK_ID = 5_000_000;

  private static final Set<Layer> CALLS = Set.of(Layer.JAVA, Layer.API, Layer.DRIVER);

  private record Point(long pid, long tid, long ns) {}

  private record Track(long pid, String name) {}

  private final JsonGenerator json;
  private final Map<Attributes, Long> processes = new HashMap<>();
  private final Map<Track, Tracks> overlaps = new HashMap<>();
  private final Map<Track, Long> trackIds = new HashMap<>();
  private final Set<Long> namedThreads = new HashSet<>();
  private final Map<Long, Point> calls = new LinkedHashMap<>();
  private final Map<Long, List<Point>> waitingWork = new LinkedHashMap<>();
  private Attributes resource = Attributes.empty();
  private long pid;
  private long originNs;
  private boolean started;
  private long nextTrackId = FIRST_TRACK_ID;
  private long arrows;

  public PerfettoWriter(OutputStream out) throws IOException {
    json = new JsonFactory().createGenerator(out);
    json.setHighestNonEscapedChar(127); // It may be shown in a terminal.
    json.setPrettyPrinter(new EventPerLine());
    json.writeStartObject();
    json.writeStringField("displayTimeUnit", "ns");
    json.writeArrayFieldStart("traceEvents");
  }

  @Override
  public void resource(Attributes attributes) {
    resource = attributes;
    pid = 0;
  }

  @Override
  public void accept(Event event) throws IOException {
    if (!started) {
      started = true;
      originNs = event.startNs() - event.startNs() % 1_000_000_000 - ORIGIN_MARGIN_NS;
    }
    if (event.startNs() < originNs) {
      throw new IOException("the inputs are more than 30 days apart; convert them one at a time");
    }
    if (pid == 0) {
      pid = process();
    }
    Point start = new Point(pid, track(event), event.startNs());
    begin("X", event.name(), event.layer().label(), start);
    microseconds("dur", event.durationNs());
    arguments(event);
    json.writeEndObject();
    connect(event, start);
  }

  private long process() throws IOException {
    Long id = processes.get(resource);
    if (id == null) {
      // Containers reuse a pid, and two processes must not share a track.
      id = resource.get(Keys.PROCESS_ID);
      if (id == null || id <= 0 || processes.containsValue(id)) {
        id = nextTrackId++;
      }
      processes.put(resource, id);
      label("process_name", id, id, requireNonNullElse(resource.get(Keys.SERVICE_NAME), "process"));
    }
    return id;
  }

  private long track(Event event) throws IOException {
    Long thread = event.attributes().get(Keys.OS_THREAD_ID);
    if (thread != null && CALLS.contains(event.layer()) && !isRoctx(event)) {
      String name = event.attributes().get(Keys.THREAD_NAME);
      if (name != null && namedThreads.add(thread)) {
        label("thread_name", pid, thread, name);
      }
      return thread;
    }
    String name = trackName(event);
    int nth = overlaps.computeIfAbsent(new Track(pid, name), unused -> new Tracks()).place(event);
    Track track = new Track(pid, nth == 0 ? name : name + " (" + (nth + 1) + ")");
    Long id = trackIds.get(track);
    if (id == null) {
      id = nextTrackId++;
      trackIds.put(track, id);
      label("thread_name", pid, id, track.name());
    }
    return id;
  }

  /**
   * Unlike calls, the ranges of one thread need not nest. Earlier releases made api spans of them.
   */
  private static boolean isRoctx(Event event) {
    return "roctx".equals(event.attributes().get(Keys.API));
  }

  private static String trackName(Event event) {
    Long queue = event.attributes().get(Keys.QUEUE_ID);
    return switch (event.layer()) {
      case DEVICE ->
          DeviceIdentity.of(event.attributes()).label()
              + (queue == null ? "" : " queue " + queue)
              + (event.is(Operation.COPY) ? " copies" : "");
      case BATCH -> "batches";
      case JVM -> "JVM pauses";
      case RANGE -> isRoctx(event) ? "ROCTx ranges" : "NVTX ranges";
      case JAVA, API, DRIVER -> isRoctx(event) ? "ROCTx ranges" : event.layer().label() + " calls";
    };
  }

  private void connect(Event event, Point start) throws IOException {
    if (event.layer() == Layer.DEVICE && event.parent() != 0) {
      Point call = calls.get(event.parent());
      if (call != null) {
        arrow(call, start);
      } else {
        List<Point> siblings = waitingWork.computeIfAbsent(event.parent(), id -> new ArrayList<>());
        if (siblings.size() < WINDOW) {
          siblings.add(start);
        }
        trim(waitingWork);
      }
    } else if (event.layer() == Layer.API || event.layer() == Layer.JAVA) {
      calls.put(event.id(), start);
      trim(calls);
      for (Point work : requireNonNullElse(waitingWork.remove(event.id()), List.<Point>of())) {
        arrow(start, work);
      }
    }
  }

  private static void trim(Map<Long, ?> recent) {
    if (recent.size() > WINDOW) {
      recent.remove(recent.keySet().iterator().next());
    }
  }

  private void arrow(Point call, Point work) throws IOException {
    arrows++;
    begin("s", "enqueue", "flow", call);
    json.writeNumberField("id", arrows);
    json.writeEndObject();
    begin("f", "enqueue", "flow", work);
    json.writeNumberField("id", arrows);
    json.writeStringField("bp", "e"); // Ends at the slice around this time, not at the next one.
    json.writeEndObject();
  }

  private void begin(String phase, String name, String category, Point at) throws IOException {
    json.writeStartObject();
    json.writeStringField("ph", phase);
    json.writeStringField("name", name);
    json.writeStringField("cat", category);
    json.writeNumberField("pid", at.pid());
    json.writeNumberField("tid", at.tid());
    microseconds("ts", at.ns() - originNs);
  }

  private void microseconds(String field, long ns) throws IOException {
    json.writeFieldName(field);
    json.writeNumber(BigDecimal.valueOf(ns, 3).toPlainString());
  }

  private void label(String kind, long process, long thread, String name) throws IOException {
    begin("M", kind, "__metadata", new Point(process, thread, originNs));
    json.writeObjectFieldStart("args");
    json.writeStringField("name", name);
    json.writeEndObject();
    json.writeEndObject();
  }

  private void arguments(Event event) throws IOException {
    json.writeObjectFieldStart("args");
    for (var attribute : event.attributes().asMap().entrySet()) {
      json.writeFieldName(attribute.getKey().name());
      value(attribute.getValue());
    }
    if (event.failure() != null) {
      json.writeStringField("failure", event.failure());
    }
    json.writeStringField("trace_id", event.traceId());
    json.writeStringField("span_id", HexFormat.of().toHexDigits(event.id()));
    json.writeEndObject();
  }

  private void value(Object value) throws IOException {
    if (value instanceof List<?> list) {
      json.writeStartArray();
      for (Object element : list) {
        value(element);
      }
      json.writeEndArray();
    } else if (value instanceof Attributes pairs) {
      json.writeStartObject();
      for (int i = 0; i < pairs.size(); i++) {
        json.writeFieldName(pairs.key(i).name());
        value(pairs.value(i));
      }
      json.writeEndObject();
    } else {
      json.writeObject(
          value instanceof Number || value instanceof Boolean ? value : value.toString());
    }
  }

  @Override
  public void finish() throws IOException {
    json.writeEndArray();
    json.writeObjectFieldStart("otherData");
    json.writeStringField("originUnixNano", Long.toString(originNs));
    json.writeEndObject();
    json.writeEndObject();
    json.writeRaw('\n');
    json.flush();
  }

  /** Lets line tools such as grep work on the file. */
  private static final class EventPerLine extends MinimalPrettyPrinter {
    private static final long serialVersionUID = 1L;

    @Override
    public void writeArrayValueSeparator(JsonGenerator json) throws IOException {
      boolean betweenEvents = json.getOutputContext().getNestingDepth() == 2;
      json.writeRaw(betweenEvents ? ",\n" : ",");
    }
  }
}
