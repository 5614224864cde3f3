package io.gpuspan.exporter.otlp;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.RequestRecord.Log;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.model.profile.IntervalWriter;
import java.util.List;

/** An interval of a process's profile, as one log record. OTLP's own profiles are not stable. */
public record ProfileRequest(Attributes resource, Interval interval) implements Encoding.Request {
  @Override
  public void writeTo(Encoding out) {
    IntervalWriter written = new IntervalWriter(interval);
    List<String> texts = written.texts();
    Attributes attributes =
        Attributes.builder().add(AttributeKey.fitting(IntervalWriter.TEXTS, texts), texts).build();
    Log log = new Log(IntervalWriter.EVENT, interval.endNs(), "", 0, written.rows(), attributes);
    LogRecords.write(resource, List.of(log), out);
  }
}
