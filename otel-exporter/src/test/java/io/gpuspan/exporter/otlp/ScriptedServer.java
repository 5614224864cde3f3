package io.gpuspan.exporter.otlp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A loopback server that meets each request's head with the next step of a script. At the end of
 * the script it stops reading.
 */
final class ScriptedServer {
  interface Step {
    void take(Socket client, int contentLength) throws IOException;
  }

  final List<String> heads = new CopyOnWriteArrayList<>();
  final List<byte[]> bodies = new CopyOnWriteArrayList<>();
  final List<Socket> clients = new CopyOnWriteArrayList<>();

  private final ServerSocket server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final Queue<Step> script = new ConcurrentLinkedQueue<>();
  private final Thread acceptor;

  ScriptedServer() throws IOException {
    acceptor =
        inBackground(
            () -> {
              while (true) {
                Socket client = server.accept();
                clients.add(client);
                inBackground(() -> serve(client));
              }
            });
  }

  int port() {
    return server.getLocalPort();
  }

  ScriptedServer then(Step step) {
    script.add(step);
    return this;
  }

  ScriptedServer thenAnswer(String answer) {
    return then(
        (client, length) -> {
          bodies.add(client.getInputStream().readNBytes(length));
          write(client, answer);
        });
  }

  static void write(Socket client, String text) throws IOException {
    client.getOutputStream().write(text.getBytes(ISO_8859_1));
  }

  void close() throws IOException, InterruptedException {
    server.close();
    acceptor.join(); // the port listens until accept() has returned
    for (Socket client : clients) {
      client.close();
    }
  }

  private void serve(Socket client) throws IOException {
    while (!script.isEmpty()) {
      String head = readHead(client.getInputStream());
      heads.add(head);
      String length = head.replaceFirst("(?s).*Content-Length: (\\d+).*", "$1");
      script.remove().take(client, Integer.parseInt(length));
    }
  }

  private static String readHead(InputStream in) throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      int next = in.read();
      if (next < 0) {
        throw new EOFException();
      }
      head.append((char) next);
    }
    return head.toString();
  }

  private interface Job {
    void run() throws IOException;
  }

  private static Thread inBackground(Job job) {
    Thread thread =
        new Thread(
            () -> {
              try {
                job.run();
              } catch (IOException closed) {
                // Every job ends so.
              }
            });
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
