package io.gpuspan.e2e.jaeger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.gson.annotations.SerializedName;
import io.gpuspan.e2e.Span;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A trace as the query API behind Jaeger's UI returns it. */
public record JaegerTrace(
    @SerializedName("traceID") String id,
    List<Stored> spans,
    Map<String, Service> processes,
    List<String> warnings) {
  private record Answer(List<JaegerTrace> data) {}

  /** The process that sent a span. */
  public record Service(String serviceName) {}

  /** A span, with its times in microseconds. */
  public record Stored(
      String spanID,
      String operationName,
      List<Reference> references,
      long startTime,
      long duration,
      List<Tag> tags,
      List<String> warnings) {}

  /** A parent. */
  public record Reference(String spanID) {}

  /** An attribute. */
  public record Tag(String key, String value) {}

  /** Returns a trace without spans if Jaeger does not have it yet. */
  public static JaegerTrace query(String ui, String traceId) {
    return fetch(ui + "/api/traces/" + traceId).stream()
        .findAny()
        .orElse(new JaegerTrace(traceId, List.of(), Map.of(), List.of()));
  }

  static List<JaegerTrace> ofService(String ui, String service) {
    return fetch(ui + "/api/traces?limit=5000&service=" + service);
  }

  private static List<JaegerTrace> fetch(String url) {
    try (InputStream body = URI.create(url).toURL().openStream()) {
      return new Gson().fromJson(new String(body.readAllBytes(), UTF_8), Answer.class).data;
    } catch (IOException notStoredYet) {
      return List.of();
    }
  }

  /** Returns what the UI would warn of, such as a missing parent or a skewed clock. */
  public List<String> allWarnings() {
    Stream<String> ofTrace = warnings == null ? Stream.of() : warnings.stream();
    Stream<String> ofSpans =
        spans.stream()
            .filter(span -> span.warnings != null)
            .flatMap(span -> span.warnings.stream().map(text -> span.operationName + ": " + text));
    return Stream.concat(ofTrace, ofSpans).toList();
  }

  /** Returns the trace as the newer API has it, where a warning is an attribute. */
  static String fromApiV3(String ui, String traceId) {
    try (InputStream body = URI.create(ui + "/api/v3/traces/" + traceId).toURL().openStream()) {
      return new String(body.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Saves what the UI's "Download JSON" gives, which is the answer of its query API. */
  static Path download(String url, Path file) {
    try (InputStream body = URI.create(url).toURL().openStream()) {
      return Files.write(file, body.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a text attribute of the resource, in a trace of one process. */
  String resource(String ui, String key) {
    Matcher attribute =
        Pattern.compile("\"key\":\"" + key + "\",\"value\":\\{\"stringValue\":\"([^\"]*)")
            .matcher(fromApiV3(ui, id));
    assertThat(attribute.find()).as(key).isTrue();
    return attribute.group(1);
  }

  public Stored span(String spanId) {
    return spans.stream().filter(span -> span.spanID.equals(spanId)).findAny().orElseThrow();
  }

  /** Fails unless the span is here with its name, parent, links, times and attributes. */
  public void assertHas(Span sent) {
    assertHas(sent, sent.linkedIds());
  }

  /** The same, where only some of its links can have come. */
  public void assertHas(Span sent, List<String> links) {
    Stored stored = span(sent.id());
    assertThat(stored.operationName).isEqualTo(sent.name());
    List<Reference> parentAndLinks = new ArrayList<>();
    if (!sent.parentId().isEmpty()) {
      parentAndLinks.add(new Reference(sent.parentId()));
    }
    links.forEach(id -> parentAndLinks.add(new Reference(id)));
    assertThat(stored.references).isEqualTo(parentAndLinks);
    assertThat(stored.startTime).isEqualTo(sent.start() / 1000);
    assertThat(stored.duration).isBetween(sent.duration() / 1000, sent.duration() / 1000 + 1);
    sent.attributes()
        .forEach(
            (key, value) -> {
              String text = value.toString();
              assertThat(stored.tags)
                  .contains(new Tag(key, value instanceof List ? text.replace(" ", "") : text));
            });
  }
}
