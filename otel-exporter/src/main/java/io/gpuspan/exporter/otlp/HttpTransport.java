package io.gpuspan.exporter.otlp;

import io.opentelemetry.sdk.common.export.HttpSenderConfig;
import io.opentelemetry.sdk.common.export.MessageWriter;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Posts by a {@link PlainHttpClient} for as long as that will do, and from then on by OkHttp. That
 * takes memory, and initialises the JDK's security providers and networking whether or not the
 * application has configured them yet.
 */
final class HttpTransport implements Transport {
  /** Only the JDK's sockets obey these. The application may set them at any time. */
  private static final List<String> ROUTING_PROPERTIES =
      List.of("http.proxyHost", "proxyHost", "socksProxyHost", "jdk.net.hosts.file");

  private final HttpSenderConfig config;
  private final URI url;
  private @Nullable PlainHttpClient plain;
  private @Nullable OkHttpTransport full;

  HttpTransport(HttpSenderConfig config, String query) {
    this.config = config;
    url = URI.create(config.getEndpoint() + query);
    plain = PlainHttpClient.create(config, url);
  }

  @Override
  public HttpAnswer post(MessageWriter message) throws IOException {
    if (plain != null) {
      HttpAnswer answer = isDirect() ? plain.post(message) : null;
      if (answer != null && !HttpAnswer.REDIRECTS.contains(answer.status())) {
        return answer;
      }
      plain.close();
      plain = null;
    }
    full = full != null ? full : new OkHttpTransport(config, url);
    return full.post(message);
  }

  private static boolean isDirect() {
    return !Boolean.getBoolean("java.net.useSystemProxies")
        && ROUTING_PROPERTIES.stream().allMatch(name -> System.getProperty(name, "").isEmpty());
  }
}
