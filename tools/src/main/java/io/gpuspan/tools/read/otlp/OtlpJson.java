package io.gpuspan.tools.read.otlp;

import static io.gpuspan.tools.read.otlp.OtlpValues.attributes;
import static io.gpuspan.tools.read.otlp.OtlpValues.elements;
import static io.gpuspan.tools.read.otlp.OtlpValues.id;
import static io.gpuspan.tools.read.otlp.OtlpValues.integer;
import static io.gpuspan.tools.read.otlp.OtlpValues.member;
import static io.gpuspan.tools.read.otlp.OtlpValues.members;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.TraceIds;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.model.profile.IntervalParser;
import io.gpuspan.model.profile.IntervalWriter;
import io.gpuspan.tools.read.entry.Entry;
import io.gpuspan.tools.read.input.Format;
import io.gpuspan.tools.read.input.Lines;
import io.gpuspan.tools.read.input.LogFile;
import io.gpuspan.tools.read.run.ApplicationSpan;
import io.gpuspan.tools.read.run.MetricPoint;
import io.gpuspan.tools.read.run.RunSink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** OTLP as JSON lines, which the agent and the Collector write, or as indented JSON documents. */
public final class OtlpJson implements Format {
  private static final JsonFactory JSON = new JsonFactory();
  private static final Pattern START =
      Pattern.compile("\\{\\s*\"(resource(Spans|Metrics|Logs)?|scope(Spans|Metrics|Logs))\"");
  private static final Map<String, Layer> LAYERS =
      Arrays.stream(Layer.values()).collect(Collectors.toMap(Layer::label, layer -> layer));

  /** A longer span has a start or an end that is no time. */
  private static final long LONGEST_NS = TimeUnit.DAYS.toNanos(366);

  private static final Set<String> ENTRY_KINDS =
      Set.of("2", "SPAN_KIND_SERVER", "5", "SPAN_KIND_CONSUMER");

  /**
   * The spans, metrics and profile of one resource. They wait until the whole line has proved
   * sound.
   */
  private static final class Group {
    Attributes resource = Attributes.empty();
    final List<Span> spans = new ArrayList<>();
    final List<OtlpMetrics> metrics = new ArrayList<>();
    final List<Interval> intervals = new ArrayList<>();
  }

  private static final class Span {
    String traceId = "";
    String traceState = "";
    long id;
    long parent;
    String name = "";
    long start;
    long end;
    Attributes attributes = Attributes.empty();
    boolean isEntry;
    boolean failed;
    String message = "";
    final List<Event.Link> links = new ArrayList<>();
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
        resource(json, groups);
      }
    } catch (JsonProcessingException | IllegalArgumentException | ArithmeticException e) {
      file.damaged();
      return;
    } catch (UnsupportedOperationException e) {
      throw file.refusal("a later release of gpuspan has written its profile; use that to read it");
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
      if (layer == null && !wholeRun) {
        file.count("spans without gpu.layer skipped");
      } else if (!isValid(span, layer)) {
        file.count("spans without valid ids and times skipped");
      } else if (repeats.isRepeat(span.traceId, span.id, span.start)) {
        file.count("spans that an earlier file has too, counted once");
      } else if (layer == null) {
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
      for (MetricPoint point : metric.gpuPoints(group.resource)) {
        file.passedOn(1);
        sink.metric(point);
      }
    }
    for (Interval interval : group.intervals) {
      if (!repeats.isRepeat("", interval.endNs(), interval.startNs())) {
        file.passedOn(wholeRun ? 1 : 0);
        sink.interval(group.resource, interval);
      }
    }
  }

  /** What a line holds has a span as long as the line has held it. */
  private static boolean isValid(Span span, @Nullable Layer layer) {
    return TraceIds.isValid(span.traceId)
        && span.id != 0
        && span.start > 0
        && span.start <= span.end
        && span.end <= Entry.LATEST_NS
        && (span.end - span.start <= LONGEST_NS || layer == Layer.BATCH);
  }

  /** Reads a request, or one of its resources: the SDK's logging exporter omits the wrapper. */
  private void resource(JsonParser json, List<Group> groups) throws IOException {
    Group group = new Group();
    groups.add(group);
    members(
        json,
        name -> {
          switch (name) {
            case "resourceSpans", "resourceLogs" ->
                elements(json, unused -> resource(json, groups));
            case "resource" ->
                member(json, "attributes", unused -> group.resource = attributes(json));
            case "scopeSpans" -> elements(json, unused -> scopeSpans(json, group));
            case "scopeLogs" -> elements(json, unused -> scopeLogs(json, group));
            case "resourceMetrics", "scopeMetrics" -> {
              if (!wholeRun) {
                file.count("lines of metrics or logs skipped");
              } else if (name.equals("resourceMetrics")) {
                elements(json, unused -> resource(json, groups));
              } else {
                elements(json, unused -> scopeMetrics(json, group));
              }
            }
            default -> {}
          }
        });
  }

  private void scopeSpans(JsonParser json, Group group) throws IOException {
    member(json, "spans", spans -> elements(json, unused -> span(json, group)));
  }

  private void scopeLogs(JsonParser json, Group group) throws IOException {
    boolean[] hasOthers = {false};
    member(
        json,
        "logRecords",
        all -> elements(json, unused -> hasOthers[0] |= !interval(json, group)));
    if (hasOthers[0]) {
      file.count("lines of metrics or logs skipped");
    }
  }

  /** Returns false for a log record of any other kind. */
  private boolean interval(JsonParser json, Group group) throws IOException {
    Object[] body = {""};
    Map<String, Object> attributes = new HashMap<>();
    members(
        json,
        name -> {
          if (name.equals("body")) {
            body[0] = OtlpValues.value(json);
          } else if (name.equals("attributes")) {
            attributes(json).forEach((key, value) -> attributes.put(key.name(), value));
          }
        });
    if (!(attributes.get(IntervalWriter.TEXTS) instanceof List<?> texts)) {
      return false;
    }
    group.intervals.add(IntervalParser.parse(texts, body[0].toString()));
    return true;
  }

  private static void scopeMetrics(JsonParser json, Group group) throws IOException {
    member(
        json, "metrics", all -> elements(json, unused -> group.metrics.add(new OtlpMetrics(json))));
  }

  private void span(JsonParser json, Group group) throws IOException {
    Span span = new Span();
    members(
        json,
        name -> {
          switch (name) {
            case "traceId" -> span.traceId = json.getText().toLowerCase(Locale.ROOT);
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
    group.spans.add(span);
  }

  private void link(JsonParser json, List<Event.Link> links) throws IOException {
    Span target = new Span();
    members(
        json,
        name -> {
          switch (name) {
            case "traceId" -> target.traceId = json.getText().toLowerCase(Locale.ROOT);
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
