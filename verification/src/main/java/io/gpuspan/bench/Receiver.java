package io.gpuspan.bench;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** An OTLP/HTTP receiver on loopback that reads every request whole and keeps nothing. */
final class Receiver implements AutoCloseable {
  private final HttpServer server;

  Receiver() throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
            exchange.sendResponseHeaders(200, -1);
          }
        });
    server.start();
  }

  /** Returns the agent's flag for exporting to this receiver, unless it is to write a file. */
  String agentFlag(String jar, String moreOptions) {
    if (moreOptions.contains("file=")) {
      return "-javaagent:" + jar + "=" + moreOptions;
    }
    return "-javaagent:%s=endpoint=http://localhost:%d%s"
        .formatted(
            jar, server.getAddress().getPort(), moreOptions.isEmpty() ? "" : "," + moreOptions);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
