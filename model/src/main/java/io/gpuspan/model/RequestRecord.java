package io.gpuspan.model;

import static io.gpuspan.model.AttributeKey.longKey;
import static io.gpuspan.model.AttributeKey.stringKey;

import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a file says of the application's requests. Each is an OTLP log record and not a span, so
 * that no script takes it for GPU work and no receiver gets one of the application's spans twice.
 */
public sealed interface RequestRecord {
  String EVENT = "gpuspan.request";
  String INNER_EVENT = "gpuspan.request.inner_span";
  String COUNT_EVENT = "gpuspan.request.count";
  String LOST_EVENT = "gpuspan.request.lost";

  AttributeKey<String> KIND = stringKey("kind");
  AttributeKey<String> PARENT = stringKey("parent_span_id");
  AttributeKey<Long> DURATION = longKey("duration_ns");
  AttributeKey<String> ERROR = stringKey("error");
  AttributeKey<Long> SKEW = longKey("clock_skew_ns");
  AttributeKey<Boolean> PARTIAL = AttributeKey.booleanKey("partial");
  AttributeKey<String> REQUEST = stringKey("request_span_id");
  AttributeKey<Long> COUNT = longKey("count");
  AttributeKey<Long> EARLIER = longKey("earlier");
  AttributeKey<String> PROFILE_NAME = stringKey("profile_name");

  /** The fields of a log record. An id or a body that it lacks is empty or 0. */
  record Log(
      String event, long timeNs, String traceId, long spanId, String body, Attributes attributes) {}

  Log toLog();

  /** Returns its time since the epoch, on the clock of the GPU's spans. */
  long timeNs();

  /**
   * A request's span, with the times that the application gave it.
   *
   * @param kind such as {@code SERVER}
   * @param failure null on success; otherwise the status description, which may be empty
   * @param skewNs what to add to its times to put them on the clock of the GPU's spans
   * @param profileName the name that it had at its first GPU work, if that was another
   * @param isPartial it reaches beyond a capture's window, so the file may lack some of its work
   */
  record Ended(
      String traceId,
      long id,
      long parent,
      String name,
      String kind,
      long startNs,
      long endNs,
      @Nullable String failure,
      long skewNs,
      @Nullable String profileName,
      boolean isPartial)
      implements RequestRecord {
    public Ended asPartial() {
      return new Ended(
          traceId, id, parent, name, kind, startNs, endNs, failure, skewNs, profileName, true);
    }

    @Override
    public long timeNs() {
      return startNs + skewNs;
    }

    @Override
    public Log toLog() {
      Attributes attributes =
          Attributes.builder()
              .add(DURATION, endNs - startNs)
              .add(KIND, kind)
              .add(PARENT, parent == 0 ? null : HexFormat.of().toHexDigits(parent))
              .add(ERROR, failure)
              .add(SKEW, skewNs == 0 ? null : skewNs)
              .add(PROFILE_NAME, profileName)
              .add(PARTIAL, isPartial ? true : null)
              .build();
      return new Log(EVENT, startNs, traceId, id, name, attributes);
    }
  }

  /** Says that a span with GPU work lies beneath a request's. The time is that of the work. */
  record Inner(String traceId, long id, long request, long timeNs) implements RequestRecord {
    @Override
    public Log toLog() {
      Attributes attributes =
          Attributes.builder().add(REQUEST, HexFormat.of().toHexDigits(request)).build();
      return new Log(INNER_EVENT, timeNs, traceId, id, "", attributes);
    }
  }

  /**
   * Counts the requests of one name that have ended, whether or not they have records.
   *
   * @param earlier how many the process had counted before these
   */
  record Count(String name, long earlier, long count, long timeNs) implements RequestRecord {
    @Override
    public Log toLog() {
      Attributes attributes = Attributes.builder().add(COUNT, count).add(EARLIER, earlier).build();
      return new Log(COUNT_EVENT, timeNs, "", 0, name, attributes);
    }
  }

  /** Counts the records that were dropped since the last such count. */
  record Lost(long count, long timeNs) implements RequestRecord {
    @Override
    public Log toLog() {
      return new Log(LOST_EVENT, timeNs, "", 0, "", Attributes.builder().add(COUNT, count).build());
    }
  }

  static boolean isEvent(String name) {
    return List.of(EVENT, INNER_EVENT, COUNT_EVENT, LOST_EVENT).contains(name);
  }

  /**
   * Reads a log record that {@link #isEvent}.
   *
   * @throws IllegalArgumentException if a part is missing or of the wrong form
   */
  static RequestRecord of(Log log) {
    Attributes attributes = log.attributes();
    if (log.event().equals(LOST_EVENT)) {
      return new Lost(amount(attributes, COUNT), log.timeNs());
    }
    if (log.event().equals(COUNT_EVENT)) {
      return new Count(
          log.body(), amount(attributes, EARLIER), amount(attributes, COUNT), log.timeNs());
    }
    if (!TraceIds.isValid(log.traceId()) || log.spanId() == 0) {
      throw new IllegalArgumentException("no valid ids");
    }
    if (log.event().equals(INNER_EVENT)) {
      long request = Long.parseUnsignedLong(required(attributes, REQUEST), 16);
      return new Inner(log.traceId(), log.spanId(), request, log.timeNs());
    }
    return new Ended(
        log.traceId(),
        log.spanId(),
        Long.parseUnsignedLong(Objects.requireNonNullElse(attributes.get(PARENT), "0"), 16),
        log.body(),
        required(attributes, KIND),
        log.timeNs(),
        log.timeNs() + required(attributes, DURATION),
        attributes.get(ERROR),
        Objects.requireNonNullElse(attributes.get(SKEW), 0L),
        attributes.get(PROFILE_NAME),
        Objects.requireNonNullElse(attributes.get(PARTIAL), false));
  }

  private static long amount(Attributes attributes, AttributeKey<Long> key) {
    return Math.max(0, required(attributes, key));
  }

  private static <T> T required(Attributes attributes, AttributeKey<T> key) {
    T value = attributes.get(key);
    if (value == null) {
      throw new IllegalArgumentException("no " + key);
    }
    return value;
  }
}
