package io.gpuspan.tools.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** A connection that is read in whole lines, and never for long. One that breaks has ended. */
final class LineChannel implements Closeable {
  private static final int WAIT_MS = 50;

  private final SocketChannel channel;
  private final Selector selector = Selector.open();
  private final ByteBuffer received = ByteBuffer.allocate(1 << 16).limit(0);
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private boolean hasEnded;

  LineChannel(SocketChannel channel) throws IOException {
    this.channel = channel;
    channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
  }

  /** For a short line, for which there is always room. */
  void send(String text) {
    try {
      channel.write(UTF_8.encode(text + "\n"));
    } catch (IOException e) {
      hasEnded = true;
    }
  }

  /** Tells the other side that nothing more will be sent. */
  void endOutput() {
    try {
      channel.shutdownOutput();
    } catch (IOException alreadyGone) {
      // Reading finds that out.
    }
  }

  /** Returns the next line with its break, or null if there is none within a moment. */
  byte @Nullable [] next() {
    while (received.hasRemaining() || receive()) {
      byte[] bytes = received.array();
      int start = received.position();
      int end = start;
      boolean isWhole = false;
      while (end < received.limit() && !isWhole) {
        isWhole = bytes[end++] == '\n';
      }
      line.write(bytes, start, end - start);
      received.position(end);
      if (isWhole) {
        byte[] whole = line.toByteArray();
        line.reset();
        return whole;
      }
    }
    return null;
  }

  /** Whether {@link #next} has met the end, which leaves out a line that it cuts off. */
  boolean hasEnded() {
    return hasEnded;
  }

  private boolean receive() {
    received.clear();
    try {
      selector.select(key -> {}, WAIT_MS);
      hasEnded |= channel.read(received) < 0;
    } catch (IOException e) {
      hasEnded = true;
    }
    return received.flip().hasRemaining();
  }

  @Override
  public void close() throws IOException {
    try (channel) {
      selector.close();
    }
  }
}
