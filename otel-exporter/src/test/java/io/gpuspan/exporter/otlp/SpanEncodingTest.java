package io.gpuspan.exporter.otlp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.OtherValue;
import io.gpuspan.model.TraceIds;
import io.opentelemetry.exporter.internal.otlp.traces.TraceRequestMarshaler;
import io.opentelemetry.exporter.logging.otlp.internal.traces.OtlpStdoutSpanExporter;
import io.opentelemetry.sdk.common.export.MemoryMode;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SpanEncodingTest {
  private static final String[] TEXTS = {
    "a", "\"\\\n", "copy host→device", "😀", "x".repeat(127), "y".repeat(20_000)
  };

  private final Random random = new Random(1);
  private final Map<List<Object>, AttributeTemplate> templates = new HashMap<>();

  @Test
  void writesTheSameBytesAsTheSdk() throws IOException {
    Resource resource =
        Resource.getDefault().toBuilder()
            .put("ip", "10.0.0.1")
            .put("host.name", "a")
            .put("pid", 7)
            .put("ratio", 0.5)
            .build();
    Encoding encoder = new Protobuf();
    for (int request = 0; request < 200; request++) {
      List<Event> events = Stream.generate(this::event).limit(1 + random.nextInt(5)).toList();
      List<SpanData> spans = events.stream().<SpanData>map(e -> new SdkSpan(e, resource)).toList();
      ByteArrayOutputStream expected = new ByteArrayOutputStream();
      TraceRequestMarshaler.create(spans).writeBinaryTo(expected);
      assertThat(encoder.encode(request(resource, events)).since(0))
          .isEqualTo(expected.toByteArray());
    }
  }

  @Test
  void writesTheSameJsonAsTheSdk() throws IOException {
    Resource resource = Resource.getDefault().toBuilder().put("pid", 7).put("ratio", 0.5).build();
    Encoding encoder = new Json();
    for (int request = 0; request < 200; request++) {
      List<Event> events = Stream.generate(this::event).limit(1 + random.nextInt(5)).toList();
      ByteArrayOutputStream expected = new ByteArrayOutputStream();
      OtlpStdoutSpanExporter.builder()
          .setOutput(expected)
          .setMemoryMode(MemoryMode.REUSABLE_DATA)
          .build()
          .export(events.stream().<SpanData>map(e -> new SdkSpan(e, resource)).toList());
      ByteArrayOutputStream written = new ByteArrayOutputStream();
      encoder.encode(request(resource, events)).writeMessage(written);

      String emptyLists = ",\"(events|links|entityRefs|attributes)\":\\[]";
      assertThat(tokens(written.toString(UTF_8)))
          .isEqualTo(tokens(expected.toString(UTF_8).replaceAll(emptyLists, "")));
      assertThat(written.toString(UTF_8)).hasLineCount(1).endsWith("\n");
    }
  }

  private static List<String> tokens(String json) throws IOException {
    List<String> tokens = new ArrayList<>();
    try (JsonParser parser = new JsonFactory().createParser(json)) {
      while (parser.nextToken() != null) {
        tokens.add(parser.currentToken() + " " + parser.getText());
      }
    }
    return tokens;
  }

  @Test
  void longTextsMakeMoreRequestsAndNotLargerOnes() {
    List<Event> events = Stream.generate(this::event).limit(2000).toList();
    Encoding encoder = new Protobuf();

    List<SpanRequest> requests = new ArrayList<>(List.of(new SpanRequest()));
    for (Event event : events) {
      if (requests.get(requests.size() - 1).isFull()) {
        requests.add(new SpanRequest());
      }
      requests.get(requests.size() - 1).add(Attributes.empty(), event);
    }

    assertThat(requests)
        .hasSizeGreaterThan(4)
        .allMatch(request -> encoder.encode(request).getContentLength() < 4 << 20);
    assertThat(
            requests.stream()
                .flatMap(request -> request.processes.get(Attributes.empty()).stream()))
        .isEqualTo(events);
  }

  private static SpanRequest request(Resource resource, List<Event> events) {
    Attributes.Builder own = Attributes.builder();
    resource
        .getAttributes()
        .forEach((key, value) -> own.add(AttributeKey.fitting(key.getKey(), value), value));
    SpanRequest request = new SpanRequest();
    events.forEach(event -> request.add(own.build(), event));
    return request;
  }

  /** What only a file from another program holds. */
  private Object foreign() {
    Attributes pairs = Attributes.builder().put(Keys.COPY_BYTES, 7L).build();
    Object[] values = {pairs, new OtherValue(true, "AAEC"), List.of("a", 1L, pairs)};
    return values[random.nextInt(values.length)];
  }

  private Event event() {
    Object foreign = foreign();
    Attributes attributes =
        Attributes.builder()
            .put(AttributeKey.fitting("foreign", foreign), foreign)
            .put(Keys.KERNEL_NAME, random.nextInt(9) == 0 ? "" : text())
            .put(Keys.THREAD_NAME, "thread-" + random.nextInt(3000))
            .put(Keys.COPY_BYTES, (Long) number())
            .put(Keys.MEMORY_PINNED, random.nextBoolean())
            .put(Keys.GRID_SIZE, Stream.generate(this::number).limit(random.nextInt(4)).toList())
            .build();
    long start = number() >>> 2 | 1;
    return new Event(
        TraceIds.of(random.nextInt(2), -1),
        number() | 1,
        random.nextBoolean() ? 0 : number(),
        text(),
        Layer.API,
        start,
        start + (number() >>> 2 | 1),
        random.nextBoolean() ? attributes : collected(),
        random.nextBoolean() ? null : random.nextBoolean() ? "" : text(),
        Stream.generate(this::link).limit(random.nextInt(3)).toList(),
        state());
  }

  private String state() {
    return random.nextBoolean() ? "" : "ot=th:8,vendor=" + random.nextInt(3);
  }

  private Event.Link link() {
    return new Event.Link(TraceIds.of(number(), number() | 1), number() | 1, state());
  }

  private Attributes collected() {
    String kernel = text();
    long bytes = number();
    AttributeKey<Long> key = random.nextBoolean() ? Keys.COPY_BYTES : Keys.THREAD_ID;
    List<Long> grid = List.of((long) random.nextInt(3));
    Attributes shared =
        Attributes.builder().put(Keys.KERNEL_NAME, kernel).put(Keys.GRID_SIZE, grid).build();
    Attributes attributes =
        templates
            .computeIfAbsent(
                List.of(shared, key), unseen -> new AttributeTemplate(shared, List.of(key)))
            .fill(new long[] {bytes});
    assertThat(attributes.asMap())
        .isEqualTo(Map.of(Keys.KERNEL_NAME, kernel, key, bytes, Keys.GRID_SIZE, grid));
    assertThat(attributes.get(key)).isEqualTo(bytes);
    return attributes;
  }

  private long number() {
    return random.nextLong() >> random.nextInt(64);
  }

  private String text() {
    return TEXTS[random.nextInt(TEXTS.length)];
  }
}
