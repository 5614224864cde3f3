package io.gpuspan.tools.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.EventSink;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Notices;
import io.gpuspan.model.Operation;
import io.gpuspan.tools.read.entry.DeviceEntries;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/**
 * Text as roctracer prints it. Java calls and GC pauses become ROCTx ranges. The format has no
 * empty field, so an unknown id or time is 0.
 */
public final class RoctracerWriter implements EventSink {
  /** In the order of {@link DeviceEntries#DIRECTIONS}. */
  private static final List<String> COPY_NAMES =
      List.of("CopyHostToHost", "CopyHostToDevice", "CopyDeviceToHost", "CopyDeviceToDevice");

  private final Writer out;
  private final AmdIds origins = new AmdIds();
  private long pid;
  private long ranges;

  public RoctracerWriter(OutputStream out) {
    this.out = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
  }

  @Override
  public void resource(Attributes resource) {
    pid = requireNonNullElse(resource.get(Keys.PROCESS_ID), 0L);
  }

  @Override
  public void accept(Event event) throws IOException {
    switch (event.layer()) {
      case DEVICE -> activity(event);
      case JAVA, JVM, RANGE -> range(event);
      case API, DRIVER -> {
        // Earlier releases converted a ROCTx range to an api span.
        if ("roctx".equals(event.attributes().get(Keys.API))) {
          range(event);
        } else {
          call(event);
        }
      }
      case BATCH -> {} // A batch is gpuspan's grouping, and no work of its own.
    }
  }

  private void call(Event event) throws IOException {
    Attributes attributes = event.attributes();
    StringBuilder line = new StringBuilder(times(event)).append(thread(event));
    line.append(event.name()).append(arguments(attributes));
    if (event.failure() != null) {
      line.append(" = ").append(requireNonNullElse(attributes.get(Keys.ERROR_TYPE), "_OTHER"));
    } else if (event.layer() == Layer.DRIVER) {
      line.append(" = 0");
    }
    if (attributes.get(Keys.KERNEL_NAME) != null) {
      line.append(" kernel=").append(attributes.get(Keys.KERNEL_NAME));
    }
    if (attributes.get(Keys.CORRELATION_ID) != null) {
      line.append(" :").append(attributes.get(Keys.CORRELATION_ID));
    }
    write(line.toString());
  }

  private static StringJoiner arguments(Attributes attributes) {
    StringJoiner arguments = new StringJoiner(", ", "(", ")");
    if (attributes.get(Keys.DEVICE_NODE) != null) {
      arguments.add("node=" + attributes.get(Keys.DEVICE_NODE));
    }
    if (attributes.get(Keys.MEMORY_BYTES) != null) {
      arguments.add("size=" + attributes.get(Keys.MEMORY_BYTES));
    }
    if (Boolean.TRUE.equals(attributes.get(Keys.MEMORY_PINNED))) {
      arguments.add("pinned=1");
    }
    if (attributes.get(Keys.COPY_BYTES) != null) {
      arguments.add("sizeBytes=" + attributes.get(Keys.COPY_BYTES));
    }
    if (copyKind(attributes) >= 0) {
      arguments.add("kind=" + copyKind(attributes));
    }
    return arguments;
  }

  private static int copyKind(Attributes attributes) {
    return DeviceEntries.DIRECTIONS.indexOf(
        requireNonNullElse(attributes.get(Keys.COPY_DIRECTION), ""));
  }

  private void activity(Event event) throws IOException {
    String place = origins.device(event) + ":" + number(event, Keys.QUEUE_ID) + " ";
    write(
        times(event)
            + place
            + activityName(event)
            + (":" + number(event, Keys.CORRELATION_ID) + ":" + pid));
  }

  /** Readers of this format take any name that is not one of roctracer's own for a kernel's. */
  private static String activityName(Event event) {
    if (event.is(Operation.LAUNCH)) {
      return event.name();
    }
    if (event.is(Operation.COPY)) {
      int kind = copyKind(event.attributes());
      return kind < 0 ? "Copy" : COPY_NAMES.get(kind);
    }
    return event.name().toLowerCase(Locale.ROOT).contains("fill") ? "FillBuffer" : "Marker";
  }

  private void range(Event event) throws IOException {
    String name = ":\"" + event.name() + "\"";
    if (event.durationNs() == 0) {
      write(event.startNs() + " " + thread(event) + "0:0" + name);
    } else {
      ranges++;
      write(event.startNs() + " " + thread(event) + "3:" + ranges + name);
      write(event.endNs() + " " + thread(event) + "4:" + ranges + ":\"\"");
    }
  }

  private static String times(Event event) {
    return Boolean.TRUE.equals(event.attributes().get(Keys.UNTIMED))
        ? "0:0 "
        : event.startNs() + ":" + event.endNs() + " ";
  }

  private String thread(Event event) {
    return pid + ":" + number(event, Keys.OS_THREAD_ID) + " ";
  }

  private static long number(Event event, AttributeKey<Long> key) {
    return requireNonNullElse(event.attributes().get(key), 0L);
  }

  private void write(String line) throws IOException {
    out.write(Notices.printable(line));
    out.write('\n');
  }

  @Override
  public void finish() throws IOException {
    out.flush();
  }
}
