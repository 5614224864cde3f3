package io.gpuspan.exporter.otlp;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.gpuspan.hooks.NativeSocket;
import io.opentelemetry.sdk.common.export.Compressor;
import io.opentelemetry.sdk.common.export.HttpSenderConfig;
import io.opentelemetry.sdk.common.export.MessageWriter;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Posts to one {@code http://} endpoint over a {@link NativeSocket}, from one thread. */
final class PlainHttpClient {
  // URI.getHost() refuses underscores, which the names of containers often have.
  private static final Pattern AUTHORITY =
      Pattern.compile("((?:\\[([\\p{XDigit}:.]+)]|([\\w.-]+))(?::(\\d{1,5}))?)");
  private static final Pattern HEADER_NAME = Pattern.compile("[!-9;-~]+");
  private static final Pattern HEADER_VALUE = Pattern.compile("[\t -~]*");
  private static final Set<String> OWN_HEADERS =
      Set.of("content-type", "content-length", "transfer-encoding");
  private static final Duration NO_TIMEOUT = Duration.ofDays(365);

  private record Connection(NativeSocket socket, HttpAnswerReader answers) {}

  private final HttpSenderConfig config;
  private final String authority;
  private final String host;
  private final int port;
  private final String requestLine;
  private @Nullable Connection kept;

  private PlainHttpClient(
      HttpSenderConfig config, URI endpoint, String authority, String host, int port) {
    this.config = config;
    this.authority = authority;
    this.host = host;
    this.port = port;
    URI ascii = URI.create(endpoint.toASCIIString());
    String path = ascii.getRawPath().isEmpty() ? "/" : ascii.getRawPath();
    String query = ascii.getRawQuery() == null ? "" : "?" + ascii.getRawQuery();
    requestLine = "POST " + path + query + " HTTP/1.1\r\n";
  }

  /** Returns null if the endpoint needs a fuller client, or the native library is not loaded. */
  static @Nullable PlainHttpClient create(HttpSenderConfig config, URI endpoint) {
    String authority = endpoint.getRawAuthority();
    if (!"http".equals(endpoint.getScheme()) || authority == null || !NativeSocket.isAvailable()) {
      return null;
    }
    Matcher parts = AUTHORITY.matcher(authority);
    if (!parts.matches()) {
      return null;
    }
    String host = parts.group(2) != null ? parts.group(2) : parts.group(3);
    int port = parts.group(4) == null ? 80 : Integer.parseInt(parts.group(4));
    return port < 1 || port > 0xffff
        ? null
        : new PlainHttpClient(config, endpoint, parts.group(1), host, port);
  }

  /** Throws {@link IllegalArgumentException} if a configured header cannot be sent. */
  HttpAnswer post(MessageWriter body) throws IOException {
    long deadline = System.nanoTime() + nanos(config.getTimeout());
    byte[] head = head(body.getContentLength());
    Connection old = kept;
    kept = null;
    if (old != null && old.socket.isQuiet()) {
      try {
        return exchange(old, head, body, deadline);
      } catch (IOException e) {
        if (e instanceof InterruptedIOException || old.answers.heardAnything()) {
          throw e;
        }
        // The receiver closed it as idle, just as the request set out.
      }
    } else if (old != null) {
      old.socket.close();
    }
    long connectNanos = Math.min(nanos(config.getConnectTimeout()), deadline - System.nanoTime());
    NativeSocket socket = new NativeSocket(host, port, System.nanoTime() + connectNanos);
    try {
      return exchange(new Connection(socket, new HttpAnswerReader(socket)), head, body, deadline);
    } catch (InterruptedIOException e) {
      throw e;
    } catch (IOException e) {
      throw new Transport.MisunderstoodException(e);
    }
  }

  void close() {
    if (kept != null) {
      kept.socket.close();
      kept = null;
    }
  }

  private HttpAnswer exchange(Connection connection, byte[] head, MessageWriter body, long deadline)
      throws IOException {
    try {
      connection.socket.setDeadline(deadline);
      try {
        connection.socket.write(head);
        body.writeMessage(connection.socket);
      } catch (IOException e) {
        return earlyRefusal(connection, e);
      }
      HttpAnswer answer = connection.answers.read();
      kept = connection.answers.isReusable() ? connection : null;
      return answer;
    } finally {
      if (kept == null) {
        connection.socket.close();
      }
    }
  }

  /** A receiver may refuse a request by its head and hang up. Its reason beats "Broken pipe". */
  private static HttpAnswer earlyRefusal(Connection connection, IOException writeFailure)
      throws IOException {
    HttpAnswer answer;
    try {
      answer = connection.answers.read();
    } catch (IOException e) {
      throw connection.answers.heardAnything() ? e : writeFailure;
    }
    if (answer.status() < 300) {
      throw writeFailure;
    }
    return answer;
  }

  private byte[] head(int contentLength) {
    StringBuilder head = new StringBuilder(requestLine);
    Map<String, List<String>> configured = config.getHeadersSupplier().get();
    if (configured.keySet().stream().noneMatch("host"::equalsIgnoreCase)) {
      header(head, "Host", authority);
    }
    configured.forEach(
        (name, values) -> {
          if (!OWN_HEADERS.contains(name.toLowerCase(Locale.ROOT))) {
            values.forEach(value -> header(head, name, value));
          }
        });
    Compressor compressor = config.getCompressor();
    if (compressor != null) {
      header(head, "Content-Encoding", compressor.getEncoding());
    }
    header(head, "Content-Type", config.getContentType());
    header(head, "Content-Length", Integer.toString(contentLength));
    return head.append("\r\n").toString().getBytes(US_ASCII);
  }

  private static void header(StringBuilder head, String name, String value) {
    checkHeader(name, value);
    head.append(name).append(": ").append(value).append("\r\n");
  }

  /** The messages quote nothing that could be a secret. */
  static void checkHeader(String name, String value) {
    if (!HEADER_NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "a header's name has a space, a colon or a character that is not printable ASCII");
    }
    if (!HEADER_VALUE.matcher(value).matches()) {
      throw new IllegalArgumentException(
          "the header " + name + " has a line break or a character that is not printable ASCII");
    }
  }

  private static long nanos(Duration timeout) {
    return (timeout.isZero() || timeout.compareTo(NO_TIMEOUT) > 0 ? NO_TIMEOUT : timeout).toNanos();
  }
}
