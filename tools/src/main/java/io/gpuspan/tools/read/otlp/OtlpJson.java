package io.gpuspan.tools.read.otlp;

import static io.gpuspan.tools.read.otlp.OtlpValues.attributes;
import static io.gpuspan.tools.read.otlp.OtlpValues.elements;
import static io.gpuspan.tools.read.otlp.OtlpValues.id;
import static io.gpuspan.tools.read.otlp.OtlpValues.integer;
import static io.gpuspan.tools.read.otlp.OtlpValues.member;
import static io.gpuspan.tools.read.otlp.OtlpValues.members;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.RequestRecord;
import io.gpuspan.model.TraceIds;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.tools.read.document.JsonDocument;
import io.gpuspan.tools.read.entry.Entry;
import io.gpuspan.tools.read.input.Format;
import io.gpuspan.tools.read.input.Lines;
import io.gpuspan.tools.read.input.LogFile;
import io.gpuspan.tools.read.run.ApplicationSpan;
import io.gpuspan.tools.read.run.MetricPoint;
import io.gpuspan.tools.read.run.RunSink;
import io.gpuspan.tools.sort.NextStage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * OTLP as JSON lines, which the agent and the Collector write, or as JSON documents, in which
 * Tempo's and Jaeger's downloads hold the same.
 */
public final class OtlpJson implements Format {
  private static final JsonFactory JSON = new JsonFactory();
  private static final Pattern START =
      Pattern.compile("\\{\\s*\"(resource(Spans|Metrics|Logs)?|scope(Spans|Metrics|Logs))\"");

  /** What shows an array of requests, a trace from Tempo or Jaeger's API v3, or Jaeger's own. */
  private static final Pattern DOCUMENT =
      Pattern.compile(
          """
          /\\d+/(resource|scope)(Spans|Metrics|Logs)\
          |(/\\d+)?(/(trace|result))?/(batches|resourceSpans)/\\d+/(resource|\\w+Spans)\
          |(/\\d+)?(/data/\\d+)?/(spans/\\d+/spanID|processes/\\w+/serviceName)""");

  private static final Set<String> REQUESTS =
      Set.of("resourceSpans", "resourceMetrics", "resourceLogs");

  /** Each GPU span has it once. */
  private static final Pattern GPU_SPAN = Pattern.compile("\"gpu\\.layer\\\\?\"");

  private static final Map<String, Layer> LAYERS =
      Arrays.stream(Layer.values()).collect(Collectors.toMap(Layer::label, layer -> layer));

  private static final String TOO_NEW =
      "a later release of gpuspan has written its profile; use that to read it";

  /** Stands for each span without ids or times, of which one line can hold millions. */
  private static final Span INVALID = new Span();

  /** Jaeger and Grafana round times, so a repeat is known by about the second of its start. */
  private static final int COARSE_BITS = 30;

  /** A longer span has a start or an end that is no time. */
  private static final long LONGEST_NS = TimeUnit.DAYS.toNanos(366);

  private static final Set<String> ENTRY_KINDS =
      Set.of("2", "SPAN_KIND_SERVER", "5", "SPAN_KIND_CONSUMER");

  /**
   * The spans, metrics, profile and requests of one resource. They wait until the whole line has
   * proved sound.
   */
  private static final class Group {
    Attributes resource = Attributes.empty();
    final List<Span> spans = new ArrayList<>();
    final List<OtlpMetrics> metrics = new ArrayList<>();
    final List<Interval> intervals = new ArrayList<>();
    final List<RequestRecord> requests = new ArrayList<>();
  }

  private final LogFile file;
  private final RunSink sink;
  private final boolean wholeRun;
  private final RepeatedSpans repeats;
  private final StringBuilder document = new StringBuilder();
  private int depth;

  /** Without {@code wholeRun}, all but GPU spans are skipped and counted. */
  public OtlpJson(LogFile file, RunSink sink, boolean wholeRun, RepeatedSpans repeats) {
    this.file = file;
    this.sink = sink;
    this.wholeRun = wholeRun;
    this.repeats = repeats;
  }

  /** Whether the input is for {@link #readDocument}. Bare requests are read by lines instead. */
  public static boolean isDocument(Set<String> firstNames, Lines input) throws IOException {
    return Collections.disjoint(firstNames, REQUESTS) && JsonDocument.hasEarly(input, DOCUMENT);
  }

  /** Reads a document of any size, and holds only one resource or trace of it at a time. */
  public void readDocument(JsonParser json) throws IOException {
    long[] count = {0};
    NextStage<Group> next =
        group -> {
          file.nextRecord("resource", ++count[0], () -> "");
          handOn(group);
        };
    try {
      if (json.isExpectedStartArrayToken()) {
        elements(json, unused -> resource(json, next));
      } else {
        resource(json, next);
      }
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new JsonParseException(json, "a value is of the wrong kind", e);
    } catch (UnsupportedOperationException e) {
      throw file.refusal(TOO_NEW);
    }
  }

  @Override
  public int recordsMissedIn(String line) {
    return line.contains("gpu.layer") ? (int) GPU_SPAN.matcher(line).results().count() : 0;
  }

  @Override
  public boolean read(String line) throws IOException {
    if (depth > 0) {
      return continueDocument(line);
    }
    if (document.length() > 0) {
      // Only the second line tells an indented document from a program's own output.
      if (START.matcher("{" + line).lookingAt()) {
        depth = 1;
        file.reclaimLine();
        return continueDocument(line);
      }
      document.setLength(0);
    }
    if (line.equals("{")) {
      document.append(line);
    } else if (line.charAt(0) == '{' && START.matcher(line).lookingAt()) {
      parse(line);
      return true;
    }
    return false;
  }

  private boolean continueDocument(String line) throws IOException {
    if (document.length() + line.length() > Lines.MAX_LENGTH) {
      throw file.refusal("an indented JSON document is larger than the limit of 16 MiB");
    }
    document.append(line);
    boolean quoted = false;
    for (int i = 0; i < line.length(); i++) {
      switch (line.charAt(i)) {
        case '\\' -> i++;
        case '"' -> quoted = !quoted;
        case '{' -> depth += quoted ? 0 : 1;
        case '}' -> depth -= quoted ? 0 : 1;
        default -> {}
      }
    }
    if (depth <= 0) {
      end();
    }
    return true;
  }

  @Override
  public void end() throws IOException {
    if (document.length() > 1) {
      parse(document.toString());
    }
    document.setLength(0);
    depth = 0;
  }

  private void parse(String text) throws IOException {
    List<Group> groups = new ArrayList<>();
    try (JsonParser json = JSON.createParser(text)) {
      while (json.nextToken() != null) {
        resource(json, groups::add);
      }
    } catch (JsonProcessingException | IllegalArgumentException | ArithmeticException e) {
      file.damaged(recordsMissedIn(text));
      return;
    } catch (UnsupportedOperationException e) {
      throw file.refusal(TOO_NEW);
    }
    for (Group group : groups) {
      handOn(group);
    }
  }

  private void handOn(Group group) throws IOException {
    boolean isAnnounced = false;
    for (Span span : group.spans) {
      Layer layer = LAYERS.get(span.attributes.get(Keys.LAYER));
      String failure = span.failed ? span.message : null;
      if (!isValid(span, layer)) {
        file.lose("spans without valid ids and times skipped", "");
      } else if (layer == null && !wholeRun) {
        file.passedOver();
        file.count("spans without gpu.layer skipped");
      } else if (repeats.isRepeat(span.traceId, span.id, span.start >> COARSE_BITS)) {
        file.passedOver();
        file.count("spans that an earlier file has too, counted once");
      } else if (layer == null) {
        file.passedOver();
        sink.applicationSpan(
            new ApplicationSpan(
                group.resource,
                span.traceId,
                span.id,
                span.parent,
                span.name,
                span.isEntry || span.parent == 0,
                span.start,
                span.end,
                span.attributes,
                failure));
      } else {
        if (!isAnnounced) {
          isAnnounced = true;
          sink.resource(group.resource);
        }
        file.passedOn(1);
        sink.accept(
            new Event(
                span.traceId,
                span.id,
                span.parent,
                span.name,
                layer,
                span.start,
                span.end,
                span.attributes,
                failure,
                List.copyOf(span.links),
                span.traceState));
      }
    }
    for (OtlpMetrics metric : group.metrics) {
      for (MetricPoint point : metric.points(group.resource)) {
        file.passedOn(1);
        sink.metric(point);
      }
    }
    for (Interval interval : group.intervals) {
      boolean isNew = !repeats.isRepeat("", interval.endNs(), interval.startNs());
      if (isNew && wholeRun) {
        file.passedOn(1);
      } else {
        file.passedOver();
      }
      if (isNew) {
        sink.interval(group.resource, interval);
      }
    }
    handOnRequests(group);
  }

  private void handOnRequests(Group group) throws IOException {
    List<RequestRecord> sound = new ArrayList<>();
    for (RequestRecord record : group.requests) {
      if (record instanceof RequestRecord.Ended request
          && !areTimes(request.timeNs(), request.endNs() + request.skewNs(), LONGEST_NS)) {
        file.lose("requests without valid times skipped", "");
      } else {
        file.passedOver();
        sound.add(record);
      }
    }
    if (!sound.isEmpty()) {
      sink.requests(group.resource, sound);
    }
  }

  /** What a line holds has a span as long as the line has held it. */
  private static boolean isValid(Span span, @Nullable Layer layer) {
    return TraceIds.isValid(span.traceId)
        && span.id != 0
        && areTimes(span.start, span.end, layer == Layer.BATCH ? Long.MAX_VALUE : LONGEST_NS);
  }

  private static boolean areTimes(long start, long end, long longestNs) {
    return start > 0 && start <= end && end <= Entry.LATEST_NS && end - start <= longestNs;
  }

  /** Reads a resource, a trace of Jaeger's, or whatever a tool has wrapped around those. */
  private void resource(JsonParser json, NextStage<Group> next) throws IOException {
    Group group = new Group();
    JaegerTrace jaeger = new JaegerTrace();
    members(
        json,
        name -> {
          switch (name) {
            case "resourceSpans", "resourceLogs", "batches", "data" ->
                elements(json, unused -> resource(json, next));
            case "trace", "result" -> resource(json, next);
            case "spans" -> jaeger.readSpans(json);
            case "processes" -> jaeger.readProcesses(json);
            case "resource" ->
                member(json, "attributes", unused -> group.resource = attributes(json));
            case "scopeSpans", "instrumentationLibrarySpans" ->
                elements(json, unused -> scopeSpans(json, group));
            case "scopeLogs" -> elements(json, unused -> scopeLogs(json, group));
            case "resourceMetrics", "scopeMetrics" -> {
              if (!wholeRun) {
                file.passedOver();
                file.count("lines of metrics or logs skipped");
              } else if (name.equals("resourceMetrics")) {
                elements(json, unused -> resource(json, next));
              } else {
                elements(json, unused -> scopeMetrics(json, group));
              }
            }
            default -> {}
          }
        });
    for (Map.Entry<String, List<Span>> process : jaeger.spansByProcess().entrySet()) {
      Group ofProcess = new Group();
      ofProcess.resource = jaeger.resource(process.getKey());
      ofProcess.spans.addAll(process.getValue());
      next.accept(ofProcess);
    }
    if (!group.spans.isEmpty()
        || !group.metrics.isEmpty()
        || !group.intervals.isEmpty()
        || !group.requests.isEmpty()) {
      next.accept(group);
    }
  }

  private void scopeSpans(JsonParser json, Group group) throws IOException {
    member(json, "spans", spans -> elements(json, unused -> span(json, group)));
  }

  private void scopeLogs(JsonParser json, Group group) throws IOException {
    boolean[] hasOthers = {false};
    member(
        json,
        "logRecords",
        all -> elements(json, unused -> hasOthers[0] |= !log(new LogRecord(json), group)));
    if (hasOthers[0]) {
      file.passedOver();
      file.count("lines of metrics or logs skipped");
    }
  }

  /** Returns false for a log record that is not the agent's. */
  private static boolean log(LogRecord record, Group group) {
    Interval interval = record.asInterval();
    RequestRecord request = record.asRequest();
    if (interval != null) {
      group.intervals.add(interval);
    } else if (request != null) {
      group.requests.add(request);
    }
    return interval != null || request != null;
  }

  private void scopeMetrics(JsonParser json, Group group) throws IOException {
    member(json, "metrics", all -> elements(json, unused -> metric(new OtlpMetrics(json), group)));
  }

  private void metric(OtlpMetrics metric, Group group) {
    if (metric.isOurs()) {
      group.metrics.add(metric);
    } else {
      file.passedOver();
    }
  }

  private void span(JsonParser json, Group group) throws IOException {
    Span span = new Span();
    members(
        json,
        name -> {
          switch (name) {
            case "traceId" -> span.traceId = OtlpValues.traceId(json);
            case "spanId" -> span.id = id(json);
            case "traceState" -> span.traceState = json.getText();
            case "parentSpanId" -> span.parent = id(json);
            case "name" -> span.name = json.getText();
            case "kind" -> span.isEntry = ENTRY_KINDS.contains(json.getText());
            case "startTimeUnixNano" -> span.start = integer(json);
            case "endTimeUnixNano" -> span.end = integer(json);
            case "attributes" -> span.attributes = attributes(json);
            case "links" -> elements(json, unused -> link(json, span.links));
            case "status" -> members(json, part -> status(json, part, span));
            default -> {}
          }
        });
    group.spans.add(span.id == 0 || span.start == 0 ? INVALID : span);
  }

  private void link(JsonParser json, List<Event.Link> links) throws IOException {
    Span target = new Span();
    members(
        json,
        name -> {
          switch (name) {
            case "traceId" -> target.traceId = OtlpValues.traceId(json);
            case "spanId" -> target.id = id(json);
            case "traceState" -> target.traceState = json.getText();
            default -> {}
          }
        });
    if (TraceIds.isValid(target.traceId) && target.id != 0) {
      links.add(new Event.Link(target.traceId, target.id, target.traceState));
    } else {
      file.count("links without valid ids skipped");
    }
  }

  private static void status(JsonParser json, String part, Span span) throws IOException {
    String text = json.getText();
    if (part.equals("code")) {
      span.failed = text.equals("2") || text.equals("STATUS_CODE_ERROR");
    } else if (part.equals("message")) {
      span.message = text;
    }
  }
}
