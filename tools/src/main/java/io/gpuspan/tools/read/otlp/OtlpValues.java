package io.gpuspan.tools.read.otlp;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.OtherValue;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads the parts that OTLP's spans and metrics share. */
final class OtlpValues {
  /** Reads the value of one member of an object, or one element of an array. */
  interface Part {
    void read(String name) throws IOException;
  }

  private OtlpValues() {}

  static Attributes attributes(JsonParser json) throws IOException {
    Attributes.Builder attributes = Attributes.builder();
    elements(
        json,
        unused -> {
          String[] key = {""};
          Object[] value = {OtherValue.NONE};
          members(
              json,
              name -> {
                if (name.equals("key")) {
                  key[0] = json.getText();
                } else if (name.equals("value")) {
                  value[0] = value(json);
                }
              });
          if (!key[0].isEmpty()) {
            attributes.put(AttributeKey.fitting(key[0], value[0]), value[0]);
          }
        });
    return attributes.build();
  }

  static Object value(JsonParser json) throws IOException {
    Object[] value = {OtherValue.NONE};
    members(
        json,
        type -> {
          Object typed = typedValue(json, type);
          value[0] = typed == null ? value[0] : typed;
        });
    return value[0];
  }

  private static @Nullable Object typedValue(JsonParser json, String type) throws IOException {
    return switch (type) {
      case "stringValue" -> json.getText();
      case "intValue" -> integer(json);
      case "doubleValue" -> Double.parseDouble(json.getText());
      case "boolValue" -> json.getText().equals("true");
      case "bytesValue" ->
          new OtherValue(
              true, Base64.getEncoder().encodeToString(Base64.getDecoder().decode(json.getText())));
      case "arrayValue" -> {
        List<Object> list = new ArrayList<>();
        member(json, "values", values -> elements(json, unused -> list.add(value(json))));
        yield list;
      }
      case "kvlistValue" -> {
        Attributes[] pairs = {Attributes.empty()};
        member(json, "values", unused -> pairs[0] = attributes(json));
        yield pairs[0];
      }
      default -> null;
    };
  }

  static long id(JsonParser json) throws IOException {
    String text = hex(json.getText());
    return text.isEmpty() ? 0 : Long.parseUnsignedLong(text, 16);
  }

  /** Jaeger leaves out a first half that is all zeros. */
  static String traceId(JsonParser json) throws IOException {
    String text = hex(json.getText()).toLowerCase(Locale.ROOT);
    return text.length() == 16 ? "0".repeat(16) + text : text;
  }

  /** Tempo writes ids in Base64, as protobuf does any bytes. Both lengths of id need padding. */
  private static String hex(String id) {
    return id.endsWith("=") ? HexFormat.of().formatHex(Base64.getDecoder().decode(id)) : id;
  }

  /** OTLP writes 64-bit integers as strings, but allows numbers in any notation. */
  static long integer(JsonParser json) throws IOException {
    return json.currentToken() == JsonToken.VALUE_NUMBER_FLOAT
        ? new BigDecimal(json.getText()).longValueExact()
        : Long.parseLong(json.getText());
  }

  static void member(JsonParser json, String wanted, Part part) throws IOException {
    members(
        json,
        name -> {
          if (name.equals(wanted)) {
            part.read(name);
          }
        });
  }

  /** Visits the members of the current object, and skips those that {@code part} leaves unread. */
  static void members(JsonParser json, Part part) throws IOException {
    expect(json, JsonToken.START_OBJECT);
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      if (json.nextToken() != JsonToken.VALUE_NULL) {
        part.read(name);
        json.skipChildren();
      }
    }
  }

  static void elements(JsonParser json, Part part) throws IOException {
    expect(json, JsonToken.START_ARRAY);
    while (json.nextToken() != JsonToken.END_ARRAY) {
      part.read("");
    }
  }

  private static void expect(JsonParser json, JsonToken token) throws JsonParseException {
    if (json.currentToken() != token) {
      throw new JsonParseException(json, "expected " + token);
    }
  }
}
