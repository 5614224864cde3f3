package io.gpuspan.tools.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.Units;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.tools.read.run.ApplicationSpan;
import io.gpuspan.tools.read.run.MetricPoint;
import io.gpuspan.tools.read.run.RunSink;
import io.gpuspan.tools.read.run.Window;
import io.gpuspan.tools.report.JsonReport;
import io.gpuspan.tools.report.Report;
import io.gpuspan.tools.report.Reporter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Streams events into the page as JSON, and ends it with their report. */
public final class HtmlWriter implements RunSink {
  /** Beyond this a browser needs too long, and too much memory, to open the page. */
  public static final int MAX_SPANS = 500_000;

  private static final String DATA = "{{data}}";
  private static final Pattern INCLUDE = Pattern.compile("/\\* include (\\S+) \\*/");
  private static final JsonFactory JSON =
      new JsonFactoryBuilder().characterEscapes(new ScriptEscapes()).build();

  private final Reporter reporter = new Reporter();
  private final PageFrame frame = new PageFrame();
  private final ShortNames shortNames = new ShortNames();
  private final RequestSelection requests = new RequestSelection();
  private final MemoryReadings memory = new MemoryReadings();
  private final JsonGenerator json;
  private final SpanEncoder spans;
  private final OutputStream out;
  private final String pageEnd;
  private int count;

  /** Starts the page. The stream is flushed by {@link #finish} and never closed. */
  public HtmlWriter(OutputStream out) throws IOException {
    this.out = out;
    String page =
        INCLUDE
            .matcher(read("page.html"))
            .replaceAll(include -> Matcher.quoteReplacement(read(include.group(1))));
    int data = page.indexOf(DATA);
    pageEnd = page.substring(data + DATA.length());
    out.write(page.substring(0, data).getBytes(UTF_8));
    json = JSON.createGenerator(out);
    json.writeStartObject();
    json.writeArrayFieldStart("rows");
    spans = new SpanEncoder(json, frame, shortNames);
  }

  @Override
  public void resource(Attributes resource) throws IOException {
    reporter.resource(resource);
    spans.resource(resource);
  }

  @Override
  public void accept(Event event) throws IOException {
    if (++count > MAX_SPANS) {
      throw new IOException(
          String.format(
              Locale.ROOT,
              "a page holds at most %,d spans, and the input has more; use --to perfetto or the"
                  + " report command",
              MAX_SPANS));
    }
    reporter.accept(event);
    spans.write(event);
    requests.noteGpuWork(event.traceId());
  }

  @Override
  public void applicationSpan(ApplicationSpan span) throws IOException {
    reporter.applicationSpan(span);
    requests.add(span);
  }

  @Override
  public void metric(MetricPoint point) throws IOException {
    reporter.metric(point);
    memory.add(point);
  }

  @Override
  public void interval(Attributes resource, Interval interval) throws IOException {
    reporter.interval(resource, interval);
  }

  @Override
  public void coversOnly(Window window) {
    reporter.coversOnly(window);
  }

  @Override
  public void readInPart(String file) {
    reporter.readInPart(file);
  }

  @Override
  public void onlyRecordsFollow() {
    reporter.onlyRecordsFollow();
  }

  @Override
  public boolean wantsOrigins() {
    return true;
  }

  @Override
  public void finish() throws IOException {
    Report report = reporter.report();
    long requestsLeftOut = requests.write(spans, report.tables(), MAX_SPANS - count);
    json.writeEndArray();
    json.writeFieldName("gauges");
    memory.write(json, frame);
    json.writeFieldName("shortNames");
    shortNames.addKernelsOf(report.tables());
    shortNames.write(json);
    JsonReport.writeTexts("omissions", omissions(requestsLeftOut), json);
    json.writeFieldName("report");
    JsonReport.write(report, json);
    json.writeFieldName("layout");
    JsonReport.writeLayout(report, json);
    json.writeEndObject();
    json.flush();
    out.write(pageEnd.getBytes(UTF_8));
    out.flush();
  }

  private List<String> omissions(long requestsLeftOut) {
    List<String> notes = new ArrayList<>();
    if (requestsLeftOut > 0) {
      notes.add(
          "The page has no room for %s of the application. The tables count them."
              .formatted(Units.count(requestsLeftOut, "short span", "short spans")));
    }
    if (spans.recordsLeftOut() > 0) {
      notes.add(
          "The page has no room for the text of the last %s, only for their place in the log."
              .formatted(Units.count(spans.recordsLeftOut(), "record", "records")));
    }
    if (memory.leftOut() > 0) {
      notes.add(
          "The page has no room for %s of live memory."
              .formatted(Units.count(memory.leftOut(), "more reading", "more readings")));
    }
    return notes;
  }

  private static String read(String name) {
    try (InputStream in = HtmlWriter.class.getResourceAsStream(name)) {
      return new String(Objects.requireNonNull(in, name).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
