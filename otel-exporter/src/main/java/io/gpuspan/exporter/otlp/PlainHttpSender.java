package io.gpuspan.exporter.otlp;

import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.common.export.HttpResponse;
import io.opentelemetry.sdk.common.export.HttpSender;
import io.opentelemetry.sdk.common.export.HttpSenderConfig;
import io.opentelemetry.sdk.common.export.MessageWriter;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends by a {@link PlainHttpClient} for as long as that will do, and from then on by the SDK's
 * sender. That one is OkHttp, which takes memory, and initialises the JDK's security providers and
 * networking whether or not the application has configured them yet.
 */
final class PlainHttpSender implements HttpSender {
  /** Only the JDK's sockets obey these. The application may set them at any time. */
  private static final List<String> ROUTING_PROPERTIES =
      List.of("http.proxyHost", "proxyHost", "socksProxyHost", "jdk.net.hosts.file");

  private static final Set<Integer> REDIRECTS = Set.of(300, 301, 302, 303, 307, 308);

  private final PlainHttpClient client;
  private final Supplier<HttpSender> sdkSenders;
  private @Nullable HttpSender sdkSender;

  private PlainHttpSender(PlainHttpClient client, Supplier<HttpSender> sdkSenders) {
    this.client = client;
    this.sdkSenders = sdkSenders;
  }

  /** Returns the lightest sender that can serve the configuration. */
  static HttpSender orElse(HttpSenderConfig config, Supplier<HttpSender> sdkSenders) {
    PlainHttpClient client = PlainHttpClient.create(config);
    return client == null ? sdkSenders.get() : new PlainHttpSender(client, sdkSenders);
  }

  @Override
  public void send(MessageWriter request, Consumer<HttpResponse> ok, Consumer<Throwable> failed) {
    if (sdkSender == null && isDirect()) {
      try {
        int status = client.post(request);
        if (!REDIRECTS.contains(status)) {
          ok.accept(new Status(status));
          return;
        }
      } catch (IOException e) {
        failed.accept(e);
        return;
      }
    }
    if (sdkSender == null) {
      client.close();
      sdkSender = sdkSenders.get();
    }
    sdkSender.send(request, ok, failed);
  }

  @Override
  public CompletableResultCode shutdown() {
    client.close();
    return sdkSender == null ? CompletableResultCode.ofSuccess() : sdkSender.shutdown();
  }

  private static boolean isDirect() {
    return !Boolean.getBoolean("java.net.useSystemProxies")
        && ROUTING_PROPERTIES.stream().allMatch(name -> System.getProperty(name, "").isEmpty());
  }

  private record Status(int code) implements HttpResponse {
    @Override
    public int getStatusCode() {
      return code;
    }

    @Override
    public String getStatusMessage() {
      return "";
    }

    @Override
    public byte[] getResponseBody() {
      return new byte[0];
    }
  }
}
