package io.gpuspan.hooks;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The process's one port for Prometheus: see scrapes/server.h. The JDK's servers would fix its
 * network and logging settings, be traced by other agents, and stop whenever the heap does.
 */
public final class NativeServer {
  /** The size of the array that takes a request's head. */
  public static final int REQUEST_BYTES = 8 << 10;

  private static volatile boolean isListening;

  private NativeServer() {}

  public static void listen(String host, int port) throws IOException {
    String problem = NativeSocket.isAvailable() ? bind(host, port) : "it needs the native library";
    if (problem != null) {
      throw new IOException(problem);
    }
    isListening = true;
    answerBriefly(-1); // linking it takes heap, which it must not need later
  }

  public static boolean isListening() {
    return isListening;
  }

  /** Reads requests until {@link #stop}. */
  public static native void run(int patienceMs);

  /**
   * Waits for a request, and has the socket stand for its connection. The head is followed by
   * zeros. It takes no heap, and returns false once the server has stopped.
   */
  public static boolean accept(NativeSocket socket, byte[] head) {
    socket.descriptor = next(head);
    return socket.descriptor >= 0;
  }

  /** Gives the answer that takes no heap. */
  public static void answerBriefly(NativeSocket socket) {
    answerBriefly(socket.descriptor);
  }

  /** Frees the port, and the threads that wait in this class: they would delay the JVM's exit. */
  public static void stop() {
    if (isListening) {
      isListening = false;
      close();
    }
  }

  private static native @Nullable String bind(String host, int port);

  private static native int next(byte[] head);

  private static native void answerBriefly(int descriptor);

  private static native void close();
}
