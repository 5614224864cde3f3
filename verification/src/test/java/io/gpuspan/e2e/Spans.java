package io.gpuspan.e2e;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.joining;

import io.opentelemetry.proto.logs.v1.LogsData;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.ScopeSpans;
import io.opentelemetry.proto.trace.v1.TracesData;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** A list of spans in order of start, with filters that can be chained. */
public final class Spans extends AbstractList<Span> {
  private final List<Span> spans;

  Spans(List<Span> spans) {
    this.spans = spans;
  }

  /** Reads files of OTLP JSON lines, linking parents across them. A missing file is empty. */
  public static Spans read(Path... files) {
    return parse(Arrays.stream(files).map(Folders::read).collect(joining()));
  }

  /** Parses OTLP JSON lines. */
  public static Spans parse(String lines) {
    return of(
        lines
            .lines()
            .filter(line -> !isOfProfile(line))
            .map(line -> Otlp.parseJson(line, TracesData.newBuilder()))
            .flatMap(data -> data.getResourceSpansList().stream())
            .toList());
  }

  /** Such a line is held to OTLP's schema too. */
  public static boolean isOfProfile(String line) {
    return line.startsWith("{\"resourceLogs\"")
        && Otlp.parseJson(line, LogsData.newBuilder()).getResourceLogsCount() == 1;
  }

  static Spans of(List<ResourceSpans> exported) {
    List<Span> spans = new ArrayList<>();
    for (ResourceSpans group : exported) {
      Map<String, Object> resource = Otlp.attributes(group.getResource().getAttributesList());
      for (ScopeSpans scope : group.getScopeSpansList()) {
        scope.getSpansList().forEach(span -> spans.add(new Span(span, resource)));
      }
    }
    spans.sort(comparingLong(Span::start));
    Map<String, Span> byId = new HashMap<>();
    spans.forEach(span -> byId.put(span.traceId() + span.id(), span));
    for (Span span : spans) {
      Span parent = byId.get(span.traceId() + span.parentId());
      if (parent != null) {
        parent.adopt(span);
      }
    }
    return new Spans(spans);
  }

  /**
   * Fails unless there are spans and all keep the rules that hold for any trace of a live JVM.
   *
   * @param applicationSpanIds parents that need not be in this list
   */
  public Spans assertContract(String... applicationSpanIds) {
    Contract.check(this, Set.copyOf(List.of(applicationSpanIds)));
    return this;
  }

  public Spans where(Predicate<Span> test) {
    return new Spans(spans.stream().filter(test).toList());
  }

  public Spans named(String name) {
    return where(span -> span.name().equals(name));
  }

  public Spans layer(String layer) {
    return with("gpu.layer", layer);
  }

  public Spans operation(String operation) {
    return with("gpu.operation", operation);
  }

  /** Keeps the spans with that attribute value. Integers are {@code Long}. */
  public Spans with(String key, Object value) {
    return where(span -> value.equals(span.attributes().get(key)));
  }

  /** Keeps the spans that have no exported parent. */
  public Spans roots() {
    return where(span -> !span.hasParent());
  }

  public List<String> names() {
    return spans.stream().map(Span::name).toList();
  }

  /** Returns the only span, or fails. */
  public Span single() {
    if (size() != 1) {
      throw new AssertionError("Expected one span, but found " + size() + ":\n" + this);
    }
    return get(0);
  }

  @Override
  public Span get(int index) {
    return spans.get(index);
  }

  @Override
  public int size() {
    return spans.size();
  }

  /** Shows the first spans, one a line. */
  @Override
  public String toString() {
    return spans.stream().limit(50).map(Span::toString).collect(joining("\n"));
  }
}
