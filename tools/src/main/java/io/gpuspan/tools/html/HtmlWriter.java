package io.gpuspan.tools.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.EventSink;
import io.gpuspan.tools.report.JsonReport;
import io.gpuspan.tools.report.Report;
import io.gpuspan.tools.report.Reporter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Streams events into the page as JSON, and ends it with their report. */
public final class HtmlWriter implements EventSink {
  /** Beyond this a browser needs too long, and too much memory, to open the page. */
  public static final int MAX_SPANS = 500_000;

  private static final String DATA = "{{data}}";
  private static final Pattern INCLUDE = Pattern.compile("/\\* include (\\S+) \\*/");
  private static final JsonFactory JSON =
      new JsonFactoryBuilder().characterEscapes(new ScriptEscapes()).build();

  private final Reporter reporter = new Reporter();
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
    spans = new SpanEncoder(json);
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
  }

  @Override
  public void finish() throws IOException {
    Report report = reporter.report();
    json.writeEndArray();
    json.writeFieldName("report");
    JsonReport.write(report, json);
    json.writeFieldName("layout");
    JsonReport.writeLayout(report, json);
    json.writeEndObject();
    json.flush();
    out.write(pageEnd.getBytes(UTF_8));
    out.flush();
  }

  private static String read(String name) {
    try (InputStream in = HtmlWriter.class.getResourceAsStream(name)) {
      return new String(Objects.requireNonNull(in, name).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
