package io.gpuspan.tools.read.otlp;

import static io.gpuspan.tools.read.otlp.OtlpValues.elements;
import static io.gpuspan.tools.read.otlp.OtlpValues.members;

import com.fasterxml.jackson.core.JsonParser;
import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Keys;
import io.gpuspan.model.SparkKeys;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * Gives Jaeger's tags the types of their attributes. It keeps a list as text, and every value that
 * came by way of Zipkin's protocol.
 */
final class JaegerTags {
  private static final Map<String, AttributeKey.Type> OWN_TYPES = ownTypes();

  private JaegerTags() {}

  static void read(JsonParser json, BiConsumer<String, Object> next) throws IOException {
    elements(
        json,
        unused -> {
          Map<String, String> tag = new HashMap<>();
          members(json, name -> tag.put(name, json.getText()));
          String key = tag.getOrDefault("key", "");
          if (!key.isEmpty()) {
            // A trace repeats a few names many times, and is held whole.
            next.accept(
                key.intern(),
                typed(key, tag.getOrDefault("type", ""), tag.getOrDefault("value", "")));
          }
        });
  }

  private static Object typed(String key, String declared, String text) {
    AttributeKey.Type type =
        switch (declared) {
          case "bool" -> AttributeKey.Type.BOOLEAN;
          case "int64" -> AttributeKey.Type.LONG;
          case "float64" -> AttributeKey.Type.DOUBLE;
          default -> ownType(key, text);
        };
    try {
      return switch (type) {
        case BOOLEAN -> text.equals("true");
        case LONG -> Long.valueOf(text);
        case DOUBLE -> Double.valueOf(text);
        case LONG_ARRAY ->
            Arrays.stream(text.replaceAll("[\\[\\] ]", "").split(",", -1))
                .map(Long::valueOf)
                .toList();
        case STRING, OTHER -> text;
      };
    } catch (NumberFormatException notOfThatType) {
      return text;
    }
  }

  private static AttributeKey.Type ownType(String key, String text) {
    if (key.startsWith(Keys.COUNTER_PREFIX)) {
      return text.contains(".") ? AttributeKey.Type.DOUBLE : AttributeKey.Type.LONG;
    }
    return OWN_TYPES.getOrDefault(key, AttributeKey.Type.STRING);
  }

  /** By reflection, so that a new key need not be listed twice. */
  private static Map<String, AttributeKey.Type> ownTypes() {
    Map<String, AttributeKey.Type> types = new HashMap<>();
    for (Class<?> keys : List.of(Keys.class, SparkKeys.class)) {
      for (Field field : keys.getFields()) {
        try {
          if (field.get(null) instanceof AttributeKey<?> key) {
            types.put(key.name(), key.type());
          }
        } catch (IllegalAccessException e) {
          throw new LinkageError(field + " is public", e);
        }
      }
    }
    return types;
  }
}
