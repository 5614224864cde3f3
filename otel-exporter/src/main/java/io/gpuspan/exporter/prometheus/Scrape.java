package io.gpuspan.exporter.prometheus;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.gpuspan.exporter.otlp.MetricRequest;
import io.prometheus.metrics.config.EscapingScheme;
import io.prometheus.metrics.expositionformats.ExpositionFormatWriter;
import io.prometheus.metrics.expositionformats.OpenMetricsTextFormatWriter;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.BufferedOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;

/** One HTTP request, which is the only one of its connection. */
public final class Scrape {
  private static final Pattern REQUEST =
      Pattern.compile("(\\S+) (?:http://[^/ ]*)?([^? ]*)\\S* HTTP/1\\.([01])\r?\n");
  private static final int PIECE_BYTES = 8 << 10;

  private final String head;
  private final OutputStream out;

  /** Takes the request's head, which ends with an empty line unless it was too long. */
  public Scrape(String head, OutputStream out) {
    this.head = head;
    this.out = out;
  }

  /** Nothing is written until the metrics have been read. The page is never whole in memory. */
  public void answer(Supplier<MetricRequest> metrics) throws IOException {
    Matcher request = REQUEST.matcher(head);
    if (!request.lookingAt()) {
      refuse("400 Bad Request");
    } else if (!head.contains("\n\r\n") && !head.contains("\n\n")) {
      refuse("431 Request Header Fields Too Large");
    } else if (request.group(1).equals("HEAD")) {
      begin(isForMetrics(request) ? "200 OK" : "404 Not Found", format().getContentType(), "");
    } else if (!request.group(1).equals("GET")) {
      refuse("405 Method Not Allowed");
    } else if (!isForMetrics(request)) {
      refuse("404 Not Found");
    } else {
      send(Snapshots.of(metrics.get()), request.group(3).equals("1"));
    }
  }

  private static boolean isForMetrics(Matcher request) {
    return request.group(2).equals("/metrics") || request.group(2).equals("/metrics/");
  }

  /** Only OpenMetrics has exemplars. */
  private ExpositionFormatWriter format() {
    ExpositionFormatWriter openMetrics = OpenMetricsTextFormatWriter.create();
    return openMetrics.accepts(header("accept"))
        ? openMetrics
        : PrometheusTextFormatWriter.create();
  }

  private String header(String name) {
    StringBuilder values = new StringBuilder();
    for (String line : head.toLowerCase(Locale.ROOT).split("\n", -1)) {
      if (line.startsWith(name + ":")) {
        values.append(line);
      }
    }
    return values.toString();
  }

  /** Chunks let the scraper tell a page that was cut short from a whole one. */
  private void send(MetricSnapshots metrics, boolean inChunks) throws IOException {
    ExpositionFormatWriter format = format();
    boolean compresses = header("accept-encoding").contains("gzip");
    begin(
        "200 OK",
        format.getContentType(),
        (compresses ? "Content-Encoding: gzip\r\n" : "")
            + (inChunks ? "Transfer-Encoding: chunked\r\n" : ""));
    OutputStream body = new BufferedOutputStream(new Body(out, inChunks), PIECE_BYTES);
    try (OutputStream page = compresses ? new GZIPOutputStream(body) : body) {
      format.write(page, metrics, EscapingScheme.UNDERSCORE_ESCAPING);
    }
    write(out, inChunks ? "0\r\n\r\n" : "");
  }

  private void refuse(String status) throws IOException {
    String text = "gpuspan answers GET /metrics\n";
    begin(status, "text/plain", "Allow: GET, HEAD\r\nContent-Length: " + text.length() + "\r\n");
    write(out, text);
  }

  private void begin(String status, String type, String headers) throws IOException {
    write(out, "HTTP/1.1 " + status + "\r\nContent-Type: " + type + "\r\n" + headers);
    write(out, "Connection: close\r\n\r\n");
  }

  private static void write(OutputStream to, String text) throws IOException {
    to.write(text.getBytes(ISO_8859_1));
  }

  /** Closing it leaves the connection open. */
  private static final class Body extends FilterOutputStream {
    private final boolean inChunks;

    Body(OutputStream out, boolean inChunks) {
      super(out);
      this.inChunks = inChunks;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      Scrape.write(out, inChunks ? Integer.toHexString(length) + "\r\n" : "");
      out.write(bytes, offset, length);
      Scrape.write(out, inChunks ? "\r\n" : "");
    }

    @Override
    public void close() {}
  }
}
