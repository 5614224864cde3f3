package io.gpuspan.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * An HTTP service that traces its requests with its own OpenTelemetry SDK. Each request runs a
 * kernel, and the agent puts that work under the request's span. It sends itself three requests.
 */
public final class ScoreService {
  private final Tracer tracer;
  private final Scorer scorer;

  private ScoreService(Tracer tracer, Scorer scorer) {
    this.tracer = tracer;
    this.scorer = scorer;
  }

  public static void main(String[] args) throws IOException {
    ExecutorService worker = Executors.newSingleThreadExecutor(task -> new Thread(task, "http-1"));
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    try (SdkTracerProvider tracing = OwnTracing.start("scorer");
        Scorer scorer = new Scorer()) {
      server.createContext("/score", new ScoreService(tracing.get("scorer"), scorer)::handle);
      server.setExecutor(worker);
      server.start();
      for (int spacing : new int[] {4, 8, 16}) {
        request(server.getAddress().getPort(), spacing);
      }
    } finally {
      server.stop(0);
      worker.shutdown();
    }
  }

  private void handle(HttpExchange exchange) throws IOException {
    String query = exchange.getRequestURI().getQuery();
    Span span =
        tracer
            .spanBuilder("GET /score")
            .setSpanKind(SpanKind.SERVER)
            .setAttribute("url.query", query)
            .startSpan();
    byte[] body;
    try (Scope ignored = span.makeCurrent()) {
      int spacing = Integer.parseInt(query.replace("spacing=", ""));
      body = Double.toString(scorer.score(spacing)).getBytes(UTF_8);
    } finally {
      span.end();
    }
    try (exchange) {
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private static void request(int port, int spacing) throws IOException {
    String path = "/score?spacing=" + spacing;
    try (InputStream body = URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
      double score = Double.parseDouble(new String(body.readAllBytes(), UTF_8));
      // A line of brightness 252 loses two thirds of it, and each of its neighbours gains a third.
      // Where no kernel runs, the blurred picture stays black.
      double expected = (Results.kernelsRun() ? 168 + 84 + 84 : 252) / (double) spacing;
      if (score != expected) {
        throw new IllegalStateException(path + " gave " + score + ", not " + expected);
      }
      String caveat = Results.kernelsRun() ? "" : ", since the stand-in runs no kernels";
      System.out.println("GET " + path + " gave " + score + caveat + ": correct");
    }
  }
}
