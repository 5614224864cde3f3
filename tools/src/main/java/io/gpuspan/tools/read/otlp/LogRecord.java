package io.gpuspan.tools.read.otlp;

import static io.gpuspan.tools.read.otlp.OtlpValues.members;

import com.fasterxml.jackson.core.JsonParser;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.RequestRecord;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.model.profile.IntervalParser;
import io.gpuspan.model.profile.IntervalWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An OTLP log record. Its time and ids stay text until it has proved to be one of the agent's. */
final class LogRecord {
  private String event = "";
  private String time = "0";
  private String traceId = "";
  private String spanId = "0";
  private String body = "";
  private Attributes attributes = Attributes.empty();

  LogRecord(JsonParser json) throws IOException {
    members(
        json,
        name -> {
          switch (name) {
            case "eventName" -> event = json.getText();
            case "timeUnixNano" -> time = json.getText();
            case "traceId" -> traceId = json.getText();
            case "spanId" -> spanId = json.getText().isEmpty() ? "0" : json.getText();
            case "body" -> body = OtlpValues.value(json).toString();
            case "attributes" -> attributes = OtlpValues.attributes(json);
            default -> {}
          }
        });
  }

  @Nullable Interval asInterval() {
    for (int i = 0; i < attributes.size(); i++) {
      if (attributes.key(i).name().equals(IntervalWriter.TEXTS)
          && attributes.value(i) instanceof List<?> texts) {
        return IntervalParser.parse(texts, body);
      }
    }
    return null;
  }

  @Nullable RequestRecord asRequest() {
    if (!RequestRecord.isEvent(event)) {
      return null;
    }
    long timeNs = new BigDecimal(time).longValueExact();
    long id = Long.parseUnsignedLong(spanId, 16);
    return RequestRecord.of(new RequestRecord.Log(event, timeNs, traceId, id, body, attributes));
  }
}
