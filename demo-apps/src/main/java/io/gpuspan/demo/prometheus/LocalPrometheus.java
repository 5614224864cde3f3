package io.gpuspan.demo.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A Prometheus on a free loopback port, which scrapes and evaluates its rules each second. */
public final class LocalPrometheus implements AutoCloseable {
  private static final String CONFIGURATION =
      """
      global: {scrape_interval: 1s, evaluation_interval: 1s}
      rule_files: [%s]
      scrape_configs:
        - job_name: gpuspan
          static_configs: [{targets: %s}]
      """;

  /** One series of a query's result. */
  public record Sample(Map<String, String> metric, List<String> value) {
    public double number() {
      return Double.parseDouble(value.get(1).replace("Inf", "Infinity"));
    }
  }

  private final Gson gson = new Gson();
  private final String address = "127.0.0.1:" + freePort();
  private final Process process;

  /** Keeps its files in the folder. Each target is a {@code HOST:PORT}. */
  public LocalPrometheus(Path program, Path rules, Path folder, String... targets)
      throws IOException, InterruptedException {
    String text =
        CONFIGURATION.formatted(
            gson.toJson(rules.toAbsolutePath().toString()), gson.toJson(targets));
    Path log = folder.resolve("prometheus.log");
    process =
        new ProcessBuilder(
                program.toString(),
                "--config.file=" + Files.writeString(folder.resolve("prometheus.yml"), text),
                "--storage.tsdb.path=" + folder.resolve("data"),
                "--web.listen-address=" + address,
                "--enable-feature=exemplar-storage")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    while (!isReady()) {
      if (!process.isAlive()) {
        throw new IOException("Prometheus did not start: see " + log);
      }
      Thread.sleep(100);
    }
  }

  public static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String url() {
    return "http://" + address;
  }

  public List<Sample> query(String expression) {
    JsonElement result = get("query", "query", expression).getAsJsonObject().get("result");
    return List.of(gson.fromJson(result, Sample[].class));
  }

  /** Returns the {@code data} of an answer of the HTTP API. */
  public JsonElement get(String path, String parameter, String value) {
    try {
      String answer =
          read("/api/v1/" + path + "?" + parameter + "=" + URLEncoder.encode(value, UTF_8));
      return JsonParser.parseString(answer).getAsJsonObject().get("data");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private boolean isReady() {
    try {
      return !read("/-/ready").isEmpty();
    } catch (IOException notYet) {
      return false;
    }
  }

  private String read(String path) throws IOException {
    try (InputStream body = URI.create(url() + path).toURL().openStream()) {
      return new String(body.readAllBytes(), UTF_8);
    }
  }
}
