package io.gpuspan.tools.html;

import io.gpuspan.tools.read.run.ApplicationSpan;
import io.gpuspan.tools.report.requests.Request;
import io.gpuspan.tools.sort.Sortable;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the page shows of one of the application's spans. */
record RequestSpan(
    String traceId,
    long id,
    long parent,
    boolean isEntry,
    boolean isFromAgent,
    long startNs,
    long endNs,
    String service,
    String name,
    @Nullable String failure,
    Map<String, String> attributes) {

  private static final int MAX_ATTRIBUTES = 32;
  private static final int MAX_VALUE = 300;

  static RequestSpan of(ApplicationSpan span) {
    Map<String, String> attributes = new LinkedHashMap<>();
    span.attributes()
        .forEach(
            (key, value) -> {
              if (attributes.size() < MAX_ATTRIBUTES) {
                attributes.put(cut(key.name()), cut(value.toString()));
              }
            });
    String failure = span.failure();
    return new RequestSpan(
        span.traceId(),
        span.id(),
        span.parent(),
        span.isEntry(),
        span.source() != ApplicationSpan.Source.APPLICATION,
        span.startNs(),
        span.endNs(),
        Request.Kind.of(span).service(),
        span.name(),
        failure == null ? null : cut(failure),
        attributes);
  }

  private static String cut(String text) {
    return text.length() <= MAX_VALUE ? text : text.substring(0, MAX_VALUE) + "...";
  }

  /**
   * Puts first what a full page should keep: requests before their stages, the longest first. The
   * agent's come last, since the application's may make them needless.
   */
  static final class Codec implements Sortable<RequestSpan> {
    @Override
    public Rank rank(RequestSpan span) {
      return new Rank(
          span.isFromAgent ? 2 : span.isEntry ? 0 : 1,
          span.startNs - span.endNs,
          span.isFromAgent ? span.id : span.startNs);
    }

    @Override
    public void pack(RequestSpan span, ByteBuffer out) {
      Sortable.putText(span.traceId, out);
      out.putLong(span.id).putLong(span.parent).put((byte) (span.isEntry ? 1 : 0));
      out.put((byte) (span.isFromAgent ? 1 : 0));
      out.putLong(span.startNs).putLong(span.endNs);
      Sortable.putText(span.service, out);
      Sortable.putText(span.name, out);
      out.put((byte) (span.failure == null ? 0 : 1));
      if (span.failure != null) {
        Sortable.putText(span.failure, out);
      }
      out.putInt(span.attributes.size());
      span.attributes.forEach(
          (key, value) -> {
            Sortable.putText(key, out);
            Sortable.putText(value, out);
          });
    }

    @Override
    public RequestSpan unpack(ByteBuffer in) {
      return new RequestSpan(
          Sortable.text(in),
          in.getLong(),
          in.getLong(),
          in.get() != 0,
          in.get() != 0,
          in.getLong(),
          in.getLong(),
          Sortable.text(in),
          Sortable.text(in),
          in.get() == 0 ? null : Sortable.text(in),
          attributes(in));
    }

    private static Map<String, String> attributes(ByteBuffer in) {
      Map<String, String> attributes = new LinkedHashMap<>();
      for (int left = in.getInt(); left > 0; left--) {
        attributes.put(Sortable.text(in), Sortable.text(in));
      }
      return attributes;
    }
  }
}
