package io.gpuspan.exporter.otlp;

import io.gpuspan.hooks.NativeSocket;
import java.io.EOFException;
import java.io.IOException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the HTTP/1.1 answers on one connection, for their status alone. */
final class HttpAnswerReader {
  private static final int MAX_HEAD_BYTES = 64 << 10;

  /** A new connection is cheaper than skipping more than this. */
  private static final int MAX_BODY_BYTES = 64 << 10;

  private static final int UNKNOWN_LENGTH = Integer.MAX_VALUE;
  private static final String PROTOCOL = "HTTP/1.";
  private static final Pattern STATUS_LINE =
      Pattern.compile("([01]) ([1-9]\\d\\d)( .*)?", Pattern.DOTALL);
  private static final Pattern LENGTH = Pattern.compile("\\d{1,9}");

  private final NativeSocket socket;
  private final byte[] buffer = new byte[2048];
  private final StringBuilder line = new StringBuilder();
  private int position;
  private int limit;
  private int headBytes;
  private int bodyBytes;
  private boolean reusable;

  HttpAnswerReader(NativeSocket socket) {
    this.socket = socket;
  }

  /** Reads the next answer, past any interim ones. */
  int readStatus() throws IOException {
    headBytes = 0;
    int status;
    do {
      status = readHead();
    } while (status < 200);
    reusable = reusable && bodyBytes <= MAX_BODY_BYTES && skipBody();
    return status;
  }

  /** Whether the last {@link #readStatus} got even one byte. */
  boolean heardAnything() {
    return headBytes > 0;
  }

  /** Whether the last answer was read to its end, and leaves the connection open. */
  boolean isReusable() {
    return reusable;
  }

  private int readHead() throws IOException {
    // Byte by byte, since a gRPC or TLS port answers with no line break to wait for.
    for (int i = 0; i < PROTOCOL.length(); i++) {
      if (nextHeadByte() != PROTOCOL.charAt(i)) {
        throw notHttp();
      }
    }
    Matcher status = STATUS_LINE.matcher(nextLine());
    if (!status.matches()) {
      throw notHttp();
    }
    reusable = status.group(1).equals("1");
    bodyBytes = UNKNOWN_LENGTH;
    for (String header = nextLine(); !header.isEmpty(); header = nextLine()) {
      note(header.toLowerCase(Locale.ROOT));
    }
    return Integer.parseInt(status.group(2));
  }

  private void note(String header) {
    String value = header.substring(header.indexOf(':') + 1).trim();
    if (header.startsWith("content-length:")) {
      if (bodyBytes == UNKNOWN_LENGTH && LENGTH.matcher(value).matches()) {
        bodyBytes = Integer.parseInt(value);
      } else {
        reusable = false;
      }
    } else if (header.startsWith("transfer-encoding:")
        || (header.startsWith("connection:") && value.contains("close"))) {
      reusable = false;
    }
  }

  /** Returns whether the body came whole, with nothing after it. The status counts either way. */
  private boolean skipBody() {
    try {
      int left = bodyBytes;
      while (left > limit - position) {
        left -= limit - position;
        fill();
      }
      position += left;
      return position == limit;
    } catch (IOException e) {
      return false;
    }
  }

  private String nextLine() throws IOException {
    line.setLength(0);
    for (char next = nextHeadByte(); next != '\n'; next = nextHeadByte()) {
      if (next != '\r') {
        line.append(next);
      }
    }
    return line.toString();
  }

  private char nextHeadByte() throws IOException {
    if (position == limit) {
      fill();
    }
    if (++headBytes > MAX_HEAD_BYTES) {
      throw new IOException("the answer's headers exceed " + MAX_HEAD_BYTES + " bytes");
    }
    return (char) (buffer[position++] & 0xff);
  }

  private void fill() throws IOException {
    limit = socket.read(buffer);
    position = 0;
    if (limit == 0) {
      throw new EOFException("the receiver closed the connection before it had answered");
    }
  }

  private static IOException notHttp() {
    return new IOException("the answer is not HTTP/1.1; that port may be for gRPC or TLS");
  }
}
