package io.gpuspan.exporter.drain;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuspan.hooks.NativeSocket;
import io.gpuspan.model.CaptureProtocol;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;

/**
 * The connection to a {@code capture} command. Once the command has gone or stopped reading, what
 * is written is thrown away, since nobody is left to tell. Any thread may write.
 */
final class CommandStream extends OutputStream {
  static final long NOT_YET = -1;

  private static final long REQUEST_WAIT_NS = 20_000_000;
  private static final long PATIENCE_NS = 10_000_000_000L;
  private static final int PIECE_BYTES = 32 << 10;

  private final NativeSocket socket;
  private volatile boolean isBroken;

  CommandStream(NativeSocket socket) {
    this.socket = socket;
  }

  /** Returns the length that is asked for, 0 for no valid request, or {@link #NOT_YET}. */
  long readRequest() {
    byte[] request = new byte[64]; // it is sent in one piece
    socket.setDeadline(System.nanoTime() + REQUEST_WAIT_NS);
    try {
      int length = socket.read(request);
      return CaptureProtocol.lengthIn(new String(request, 0, length, UTF_8).strip());
    } catch (InterruptedIOException e) {
      return NOT_YET;
    } catch (IOException e) {
      return 0;
    }
  }

  /** Whether the command still wants more. It does not wait for a writer. */
  boolean isWanted() {
    return !isBroken && socket.isQuiet();
  }

  void say(String line) {
    byte[] bytes = line.concat("\n").getBytes(UTF_8);
    write(bytes, 0, bytes.length);
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    for (int sent = 0; sent < length && !isBroken; sent += PIECE_BYTES) {
      socket.setDeadline(System.nanoTime() + PATIENCE_NS);
      try {
        socket.write(bytes, offset + sent, Math.min(PIECE_BYTES, length - sent));
      } catch (IOException | OutOfMemoryError e) { // the second, in place of the first
        isBroken = true;
      }
    }
  }

  @Override
  public synchronized void close() {
    isBroken = true;
    socket.close();
  }
}
