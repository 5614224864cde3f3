package io.gpuspan.exporter.otlp;

import static io.gpuspan.exporter.otlp.Field.ProtoType.BYTES;
import static io.gpuspan.exporter.otlp.Field.ProtoType.FIXED64;
import static io.gpuspan.exporter.otlp.Field.ProtoType.MESSAGE;
import static io.gpuspan.exporter.otlp.Field.ProtoType.REPEATED_MESSAGE;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.model.profile.IntervalWriter;
import java.util.List;

/** An interval of a process's profile, as one log record. OTLP's own profiles are not stable. */
public record ProfileRequest(Attributes resource, Interval interval) implements Encoding.Request {
  // logs.proto
  static final Field RESOURCE_LOGS = new Field(1, "resourceLogs", REPEATED_MESSAGE);
  static final Field SCOPE_LOGS = new Field(2, "scopeLogs", REPEATED_MESSAGE);
  static final Field RECORDS = new Field(2, "logRecords", REPEATED_MESSAGE);
  static final Field TIME = new Field(1, "timeUnixNano", FIXED64);
  static final Field BODY = new Field(5, "body", MESSAGE);
  static final Field ATTRIBUTES = new Field(6, "attributes", REPEATED_MESSAGE);
  static final Field EVENT_NAME = new Field(12, "eventName", BYTES);

  @Override
  public void writeTo(Encoding out) {
    out.beginList(RESOURCE_LOGS);
    out.process(RESOURCE_LOGS, resource, SCOPE_LOGS, () -> writeRecord(out));
    out.endList();
  }

  private void writeRecord(Encoding out) {
    IntervalWriter written = new IntervalWriter(interval);
    List<String> texts = written.texts();
    out.beginList(RECORDS);
    out.begin(RECORDS, 3);
    out.number(TIME, interval.endNs());
    out.text(EVENT_NAME, IntervalWriter.EVENT);
    out.anyValue(BODY, written.rows());
    out.attributes(
        ATTRIBUTES,
        Attributes.builder().add(AttributeKey.fitting(IntervalWriter.TEXTS, texts), texts).build());
    out.end();
    out.endList();
  }
}
