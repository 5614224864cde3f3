package io.gpuspan.tools.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.EventSink;
import io.gpuspan.model.Layer;
import io.gpuspan.tools.read.timeline.ReadListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** All that reading some logs gave. */
public final class Reading implements EventSink, ReadListener {
  public static final long START_NS = 1_700_000_000_000_000_000L;

  public final List<Event> events = new ArrayList<>();
  public final List<String> notes = new ArrayList<>();
  public boolean succeeded;
  private final Map<Long, Attributes> resources = new HashMap<>();
  private Attributes resource = Attributes.empty();

  /** Reads each text as a file. A log without dates starts at {@link #START_NS}. */
  public static Reading of(String... texts) throws IOException {
    return of(List.of(texts).stream().map(text -> text.getBytes(UTF_8)).toArray(byte[][]::new));
  }

  public static Reading of(byte[]... contents) throws IOException {
    List<Path> files = new ArrayList<>();
    try {
      for (byte[] content : contents) {
        files.add(Files.write(Files.createTempFile("log", ".txt"), content));
      }
      return of(new Logs(files, Instant.ofEpochSecond(0, START_NS), "test"));
    } finally {
      for (Path file : files) {
        Files.delete(file);
      }
    }
  }

  public static Reading of(Logs logs) throws IOException {
    Reading reading = new Reading();
    reading.succeeded = logs.readInto(reading, reading);
    return reading;
  }

  @Override
  public void resource(Attributes attributes) {
    resource = attributes;
  }

  @Override
  public void accept(Event event) {
    events.add(event);
    resources.put(event.id(), resource);
  }

  @Override
  public void note(String message) {
    notes.add(message);
  }

  /** Hands the same events to another sink. */
  public void replay(EventSink sink) throws IOException {
    for (Event event : events) {
      sink.resource(resourceOf(event));
      sink.accept(event);
    }
    sink.finish();
  }

  public Attributes resourceOf(Event event) {
    return resources.get(event.id());
  }

  public List<String> names() {
    return events.stream().map(Event::name).toList();
  }

  public List<Event> layer(Layer layer) {
    return events.stream().filter(event -> event.layer() == layer).toList();
  }

  public List<Event> named(String name) {
    return events.stream().filter(event -> event.name().equals(name)).toList();
  }

  public Event one(String name) {
    if (named(name).size() != 1) {
      throw new AssertionError("expected one " + name + " among " + names());
    }
    return named(name).get(0);
  }

  /** Returns the named event's attributes by their names. */
  public Map<String, Object> attributes(String name) {
    return attributes(one(name));
  }

  public static Map<String, Object> attributes(Event event) {
    Map<String, Object> attributes = new HashMap<>();
    event.attributes().forEach((key, value) -> attributes.put(key.name(), value));
    return attributes;
  }

  /** Returns one attribute of each event, null where it is absent. */
  public <T> List<T> values(AttributeKey<T> key) {
    return events.stream().map(event -> event.attributes().get(key)).toList();
  }

  public String allNotes() {
    return String.join("\n", notes);
  }
}
