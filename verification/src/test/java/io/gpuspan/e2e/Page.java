package io.gpuspan.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.stream.Stream;

/** What a JVM serves at {@code /metrics}, in Prometheus's text format. */
public record Page(String text) {
  /** The page is empty if nothing answers at that {@code HOST:PORT}. */
  public static Page at(String address) {
    try (InputStream body = URI.create("http://" + address + "/metrics").toURL().openStream()) {
      return new Page(new String(body.readAllBytes(), UTF_8));
    } catch (IOException e) {
      return new Page("");
    }
  }

  public static Page at(int port) {
    return at("127.0.0.1:" + port);
  }

  public Stream<String> series(String name) {
    return text.lines().filter(line -> line.startsWith(name + "{") || line.startsWith(name + " "));
  }

  public boolean has(String name) {
    return series(name).findAny().isPresent();
  }

  public double total(String name) {
    return series(name)
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }
}
