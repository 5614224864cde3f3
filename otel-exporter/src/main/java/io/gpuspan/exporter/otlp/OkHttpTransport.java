package io.gpuspan.exporter.otlp;

import io.opentelemetry.sdk.common.export.Compressor;
import io.opentelemetry.sdk.common.export.GrpcSenderConfig;
import io.opentelemetry.sdk.common.export.HttpSenderConfig;
import io.opentelemetry.sdk.common.export.MessageWriter;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import okhttp3.ConnectionSpec;
import okhttp3.Headers;
import okhttp3.Interceptor;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okio.BufferedSink;
import org.jspecify.annotations.Nullable;

/**
 * Posts through OkHttp, for gRPC and for what {@link PlainHttpClient} cannot do. The SDK's senders
 * would hide the headers and trailers in which a receiver says when to come back.
 */
final class OkHttpTransport implements Transport {
  private final OkHttpClient client;
  private final Request.Builder request;
  private final MediaType type;
  private final boolean isGrpc;
  private final boolean isCompressed;

  OkHttpTransport(HttpSenderConfig config, URI endpoint) {
    client =
        client(endpoint, config.getSslContext(), config.getTrustManager())
            .connectTimeout(millis(config.getConnectTimeout()), TimeUnit.MILLISECONDS)
            .callTimeout(millis(config.getTimeout()), TimeUnit.MILLISECONDS)
            .build();
    Compressor compressor = config.getCompressor();
    request = request(endpoint, config.getHeadersSupplier().get(), "Content-Encoding", compressor);
    type = MediaType.get(config.getContentType());
    isGrpc = false;
    isCompressed = compressor != null;
  }

  OkHttpTransport(GrpcSenderConfig config) {
    URI endpoint = config.getEndpoint().resolve("/" + config.getFullMethodName());
    client =
        client(endpoint, config.getSslContext(), config.getTrustManager())
            .connectTimeout(millis(config.getConnectTimeout()), TimeUnit.MILLISECONDS)
            .callTimeout(millis(config.getTimeout()), TimeUnit.MILLISECONDS)
            .protocols(
                isTls(endpoint)
                    ? List.of(Protocol.HTTP_2, Protocol.HTTP_1_1)
                    : List.of(Protocol.H2_PRIOR_KNOWLEDGE))
            .build();
    Compressor compressor = config.getCompressor();
    request =
        request(endpoint, config.getHeadersSupplier().get(), "grpc-encoding", compressor)
            .header("te", "trailers");
    type = MediaType.get("application/grpc");
    isGrpc = true;
    isCompressed = compressor != null;
  }

  @Override
  public HttpAnswer post(MessageWriter message) throws IOException {
    try (Response response = client.newCall(request.post(new Body(message)).build()).execute()) {
      Map<String, String> headers = new HashMap<>();
      addTo(headers, response.headers());
      byte[] body = {};
      try {
        body = response.body().byteStream().readNBytes(HttpAnswer.MAX_BODY_BYTES);
        if (isGrpc) {
          addTo(headers, response.trailers());
        }
      } catch (IOException e) {
        if (isGrpc && !headers.containsKey("grpc-status")) { // or else the status has come
          throw e;
        }
      }
      return new HttpAnswer(response.code(), headers, body);
    } catch (ConnectException
        | NoRouteToHostException
        | UnknownHostException
        | InterruptedIOException
        | SSLException e) {
      // HTTP/2 would go on using a connection whose other end has vanished.
      client.connectionPool().evictAll();
      throw e;
    } catch (IOException e) {
      throw new MisunderstoodException(e);
    }
  }

  private static void addTo(Map<String, String> all, Headers headers) {
    for (int i = 0; i < headers.size(); i++) {
      all.put(headers.name(i).toLowerCase(Locale.ROOT), headers.value(i));
    }
  }

  private static OkHttpClient.Builder client(
      URI endpoint, @Nullable SSLContext tls, @Nullable X509TrustManager trust) {
    // The timeout of the whole call takes the place of these two.
    OkHttpClient.Builder client =
        new OkHttpClient.Builder()
            .readTimeout(Duration.ZERO)
            .writeTimeout(Duration.ZERO)
            .followSslRedirects(false) // the client is made for one scheme
            .addNetworkInterceptor(OkHttpTransport::withoutLossyRedirect);
    if (!isTls(endpoint)) {
      return client.connectionSpecs(List.of(ConnectionSpec.CLEARTEXT)); // so TLS is never set up
    }
    return tls == null
        ? client
        : client.sslSocketFactory(tls.getSocketFactory(), trust != null ? trust : defaultTrust());
  }

  /** OkHttp would follow it with a GET, whose success would pass for that of the export. */
  private static Response withoutLossyRedirect(Interceptor.Chain chain) throws IOException {
    Response response = chain.proceed(chain.request());
    return response.isRedirect() && !HttpAnswer.REDIRECTS.contains(response.code())
        ? response.newBuilder().removeHeader("Location").build()
        : response;
  }

  private static X509TrustManager defaultTrust() {
    try {
      TrustManagerFactory factory =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      factory.init((KeyStore) null);
      return (X509TrustManager) factory.getTrustManagers()[0];
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Request.Builder request(
      URI endpoint,
      Map<String, List<String>> headers,
      String encodingHeader,
      @Nullable Compressor compressor) {
    Request.Builder request = new Request.Builder().url(endpoint.toString());
    headers.forEach(
        (name, values) -> {
          for (String value : values) {
            PlainHttpClient.checkHeader(name, value); // OkHttp's own complaint quotes the value
            request.addHeader(name, value);
          }
        });
    return compressor == null ? request : request.header(encodingHeader, compressor.getEncoding());
  }

  private static boolean isTls(URI endpoint) {
    return "https".equals(endpoint.getScheme());
  }

  private static long millis(Duration timeout) {
    return Math.min(timeout.plusNanos(999_999).toMillis(), Integer.MAX_VALUE);
  }

  private final class Body extends RequestBody {
    private final MessageWriter message;

    Body(MessageWriter message) {
      this.message = message;
    }

    @Override
    public MediaType contentType() {
      return type;
    }

    @Override
    public long contentLength() {
      return (long) message.getContentLength() + (isGrpc ? OtlpAnswers.GRPC_PREFIX_BYTES : 0);
    }

    @Override
    public void writeTo(BufferedSink out) throws IOException {
      if (isGrpc) {
        out.writeByte(isCompressed ? 1 : 0).writeInt(message.getContentLength());
      }
      message.writeMessage(out.outputStream());
    }
  }
}
