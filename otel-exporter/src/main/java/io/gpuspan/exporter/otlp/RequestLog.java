package io.gpuspan.exporter.otlp;

import static io.gpuspan.exporter.otlp.Field.ProtoType.BYTES;
import static io.gpuspan.exporter.otlp.ProfileRequest.ATTRIBUTES;
import static io.gpuspan.exporter.otlp.ProfileRequest.BODY;
import static io.gpuspan.exporter.otlp.ProfileRequest.EVENT_NAME;
import static io.gpuspan.exporter.otlp.ProfileRequest.RECORDS;
import static io.gpuspan.exporter.otlp.ProfileRequest.RESOURCE_LOGS;
import static io.gpuspan.exporter.otlp.ProfileRequest.SCOPE_LOGS;
import static io.gpuspan.exporter.otlp.ProfileRequest.TIME;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.RequestRecord;
import java.util.List;

/** Some of a process's requests, as log records. */
public record RequestLog(Attributes resource, List<RequestRecord> records)
    implements Encoding.Request {
  // logs.proto
  private static final Field TRACE_ID = new Field(9, "traceId", BYTES);
  private static final Field SPAN_ID = new Field(10, "spanId", BYTES);

  @Override
  public void writeTo(Encoding out) {
    out.beginList(RESOURCE_LOGS);
    out.process(RESOURCE_LOGS, resource, SCOPE_LOGS, () -> writeRecords(out));
    out.endList();
  }

  private void writeRecords(Encoding out) {
    out.beginList(RECORDS);
    records.forEach(record -> write(record.toLog(), out));
    out.endList();
  }

  private static void write(RequestRecord.Log log, Encoding out) {
    out.begin(RECORDS, 2);
    out.number(TIME, log.timeNs());
    out.text(EVENT_NAME, log.event());
    if (log.spanId() != 0) {
      out.traceId(TRACE_ID, log.traceId());
      out.spanId(SPAN_ID, log.spanId());
    }
    if (!log.body().isEmpty()) {
      out.anyValue(BODY, log.body());
    }
    out.attributes(ATTRIBUTES, log.attributes());
    out.end();
  }
}
