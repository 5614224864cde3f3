package io.gpuspan.hooks;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;

/**
 * A connection for one thread, through jvm/socket.c. The JDK's sockets would fix its network and
 * security settings before the application has chosen them.
 *
 * <p>A deadline is a value of {@link System#nanoTime}. Reading or writing past it throws {@link
 * InterruptedIOException}.
 */
public final class NativeSocket extends OutputStream {
  private static final int CLOSED = -1;

  int descriptor = CLOSED;
  private long deadline;

  /** Makes one that {@link NativeServer#accept} connects. */
  public NativeSocket() {}

  /** Tries each address of the host until the deadline. */
  public NativeSocket(String host, int port, long deadline) throws IOException {
    this.deadline = deadline;
    descriptor = connect(host, port, millisLeft());
  }

  /** Takes over a socket that is connected, and never blocks. */
  NativeSocket(int descriptor) {
    this.descriptor = descriptor;
  }

  /** Whether the native library is loaded. */
  public static boolean isAvailable() {
    try {
      close(CLOSED);
      return true;
    } catch (UnsatisfiedLinkError e) {
      return false;
    }
  }

  public void setDeadline(long deadline) {
    this.deadline = deadline;
  }

  /** Whether the peer has neither closed the connection nor sent anything that is still unread. */
  public boolean isQuiet() {
    return descriptor != CLOSED && isQuiet(descriptor);
  }

  /** Returns how many bytes it put at the start of the buffer, or 0 at the end of the stream. */
  public int read(byte[] buffer) throws IOException {
    return receive(descriptor, buffer, millisLeft());
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int sent = 0; sent < length; ) {
      sent += send(descriptor, bytes, offset + sent, length - sent, millisLeft());
    }
  }

  @Override
  public void close() {
    close(descriptor);
    descriptor = CLOSED;
  }

  private int millisLeft() throws InterruptedIOException {
    long nanos = deadline - System.nanoTime();
    if (nanos <= 0) {
      throw new InterruptedIOException("Connection timed out");
    }
    return (int) Math.min(nanos / 1_000_000 + 1, Integer.MAX_VALUE);
  }

  private static native int connect(String host, int port, int timeoutMs) throws IOException;

  private static native int send(
      int descriptor, byte[] bytes, int offset, int length, int timeoutMs) throws IOException;

  private static native int receive(int descriptor, byte[] bytes, int timeoutMs) throws IOException;

  private static native boolean isQuiet(int descriptor);

  private static native void close(int descriptor);
}
