package io.gpuspan.exporter.otlp;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.RequestRecord;
import java.util.List;

/** Some of a process's requests, as log records. */
public record RequestLog(Attributes resource, List<RequestRecord> records)
    implements Encoding.Request {
  @Override
  public void writeTo(Encoding out) {
    LogRecords.write(resource, records.stream().map(RequestRecord::toLog).toList(), out);
  }
}
