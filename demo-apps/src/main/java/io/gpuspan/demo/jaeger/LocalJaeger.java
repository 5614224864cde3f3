package io.gpuspan.demo.jaeger;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Starts Jaeger on free loopback ports, prints its OTLP URL and its UI's URL on one line, and stops
 * it when the input ends. With {@code binary}, a second line has its gRPC URL. Arguments: {@code
 * binary|docker|conda PROGRAM LOG}.
 */
public final class LocalJaeger {
  private static final String IMAGE = "jaegertracing/jaeger:2.20.0";
  private static final String CONFIGURATION =
      """
      service:
        extensions: [jaeger_storage, jaeger_query]
        pipelines:
          traces: {receivers: [otlp], exporters: [jaeger_storage_exporter]}
        telemetry: {metrics: {level: none}}
      extensions:
        jaeger_storage: {backends: {demo: {memory: {max_traces: 10000}}}}
        jaeger_query:
          storage: {traces: demo}
          http: {endpoint: "127.0.0.1:%d"}
          grpc: {endpoint: "127.0.0.1:%d"}
      receivers:
        otlp: {protocols: {http: {endpoint: "127.0.0.1:%d"}, grpc: {endpoint: "127.0.0.1:%d"}}}
      exporters:
        jaeger_storage_exporter: {trace_storage: demo}
      """;

  private record Ports(int ui, int otlp, int query, int collector, int zipkin) {}

  private LocalJaeger() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    String program = args[1];
    Path log = Path.of(args[2]);
    Ports ports = freePorts();
    List<String> command =
        switch (args[0]) {
          case "binary" -> current(program, ports, log.resolveSibling("jaeger.yaml"));
          case "docker" -> inDocker(program, ports);
          case "conda" -> behindRelay(program, ports);
          default -> throw new IllegalArgumentException(args[0]);
        };
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    // Jaeger 1 would trace itself, to a fixed port that is not ours.
    builder.environment().put("JAEGER_DISABLED", "true");
    Process jaeger = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(jaeger)));

    String ui = "http://127.0.0.1:" + ports.ui();
    while (!answers(ui) || !listens(ports.otlp())) {
      if (jaeger.waitFor(100, TimeUnit.MILLISECONDS)) {
        System.exit(1);
      }
    }
    System.out.println("http://127.0.0.1:" + ports.otlp() + " " + ui);
    if (args[0].equals("binary")) {
      System.out.println("gRPC http://127.0.0.1:" + ports.collector());
    }
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }

  /** Jaeger 2. Its built-in configuration would open a dozen fixed ports. */
  private static List<String> current(String program, Ports ports, Path file) throws IOException {
    Files.writeString(
        file, CONFIGURATION.formatted(ports.ui(), ports.query(), ports.otlp(), ports.collector()));
    return List.of(program, "--config", file.toString());
  }

  private static List<String> inDocker(String docker, Ports ports) {
    return List.of(
        docker,
        "run",
        "--rm",
        "--publish=127.0.0.1:" + ports.ui() + ":16686",
        "--publish=127.0.0.1:" + ports.otlp() + ":4318",
        IMAGE);
  }

  /** Jaeger 1.31, which listens on every interface unless each address is given. */
  private static List<String> behindRelay(String program, Ports ports) throws IOException {
    ZipkinRelay.start(ports.otlp(), ports.zipkin());
    return List.of(
        program,
        "--query.http-server.host-port=127.0.0.1:" + ports.ui(),
        "--collector.zipkin.host-port=127.0.0.1:" + ports.zipkin(),
        "--collector.grpc-server.host-port=127.0.0.1:" + ports.collector(),
        "--query.grpc-server.host-port=127.0.0.1:" + ports.query(),
        "--collector.http-server.host-port=127.0.0.1:0",
        "--admin.http.host-port=127.0.0.1:0",
        "--http-server.host-port=127.0.0.1:0",
        "--processor.jaeger-binary.server-host-port=127.0.0.1:0",
        "--processor.jaeger-compact.server-host-port=127.0.0.1:0",
        "--processor.zipkin-compact.server-host-port=127.0.0.1:0");
  }

  private static Ports freePorts() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket ui = new ServerSocket(0, 1, loopback);
        ServerSocket otlp = new ServerSocket(0, 1, loopback);
        ServerSocket query = new ServerSocket(0, 1, loopback);
        ServerSocket collector = new ServerSocket(0, 1, loopback);
        ServerSocket zipkin = new ServerSocket(0, 1, loopback)) {
      return new Ports(
          ui.getLocalPort(),
          otlp.getLocalPort(),
          query.getLocalPort(),
          collector.getLocalPort(),
          zipkin.getLocalPort());
    }
  }

  private static boolean answers(String url) {
    try {
      URI.create(url).toURL().openStream().close();
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }

  private static boolean listens(int port) {
    try {
      new Socket(InetAddress.getLoopbackAddress(), port).close();
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }

  /** Docker's client passes SIGTERM on to the container. */
  private static void stop(Process jaeger) {
    jaeger.destroy();
    jaeger.onExit().completeOnTimeout(jaeger, 10, TimeUnit.SECONDS).join().destroyForcibly();
  }
}
