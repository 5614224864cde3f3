package io.gpuspan.tools.read.document;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.gpuspan.tools.read.input.Lines;
import io.gpuspan.tools.read.input.LogFile;
import io.gpuspan.tools.sort.NextStage;
import java.io.EOFException;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** Walks a JSON document of any size. Only the record in hand is in memory. */
public final class JsonDocument {
  /** Kineto writes names and arguments without escaping them. */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
          .enable(JsonReadFeature.ALLOW_BACKSLASH_ESCAPING_ANY_CHARACTER)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
          .build();

  private static final int PEEK_BYTES = 1 << 20;
  private static final int PEEK_NAMES = 4000;

  /** What a record has beyond this is left out of it. */
  private static final int MAX_RECORD_SIZE = 4 << 20;

  private static final int VALUE_SIZE = 50;

  /** Reads a whole document, or the current value. */
  public interface Visit {
    void read(JsonDocument json) throws IOException;
  }

  private final JsonParser parser;
  private final @Nullable LogFile file;
  private int room;

  private JsonDocument(JsonParser parser, @Nullable LogFile file) {
    this.parser = parser;
    this.file = file;
  }

  /** Returns the first member names of the object that the input begins with, consuming nothing. */
  public static Set<String> firstNames(Lines input) throws IOException {
    Set<String> names = new HashSet<>();
    try (JsonParser start = JSON.createParser(input.peekText(PEEK_BYTES))) {
      if (start.nextToken() == JsonToken.START_OBJECT) {
        for (String name; (name = start.nextFieldName()) != null; start.skipChildren()) {
          names.add(name);
          start.nextToken();
        }
      }
    } catch (JsonProcessingException noJsonFromHereOn) {
      // The names so far are the answer.
    }
    return names;
  }

  /** Whether one of the first members, at any depth, has a JSON pointer like this. */
  public static boolean hasEarly(Lines input, Pattern pointer) throws IOException {
    try (JsonParser start = JSON.createParser(input.peekText(PEEK_BYTES))) {
      start.nextToken();
      for (int names = 0; names < PEEK_NAMES && !start.getParsingContext().inRoot(); ) {
        if (start.nextToken() == JsonToken.FIELD_NAME) {
          names++;
          if (pointer.matcher(start.getParsingContext().pathAsPointer().toString()).matches()) {
            return true;
          }
        }
      }
    } catch (JsonProcessingException noJsonFromHereOn) {
      // It was not among them.
    }
    return false;
  }

  /** Returns the object that a cell holds. It has no fields if the text is none. */
  public static Fields parse(String text) throws IOException {
    if (text.length() <= "{}".length()) {
      return Fields.NONE;
    }
    try (JsonParser parser = JSON.createParser(text)) {
      return parser.nextToken() == null ? Fields.NONE : new JsonDocument(parser, null).object();
    } catch (JsonProcessingException e) {
      return Fields.NONE;
    }
  }

  /** Reads one document, or several in a row, as far as the text is sound. */
  public static void read(Lines input, LogFile file, Visit document) throws IOException {
    try (Reader text = input.text();
        JsonParser parser = JSON.createParser(text)) {
      parser.disable(JsonParser.Feature.AUTO_CLOSE_SOURCE);
      try {
        while (parser.nextToken() != null) {
          document.read(new JsonDocument(parser, file));
        }
      } catch (JsonProcessingException e) {
        brokeOff(parser, text, file);
      }
    } catch (EOFException e) {
      file.brokeOff("the gzip data ends early; read as far as it goes");
    } catch (ZipException e) {
      throw input.unreadable(e);
    }
  }

  private static void brokeOff(JsonParser parser, Reader rest, LogFile file) throws IOException {
    JsonLocation at = parser.currentLocation();
    String message =
        "the JSON is cut off or damaged at line %d, column %d; read as far as that"
            .formatted(at.getLineNr(), at.getColumnNr());
    long unread = Math.max(0, parser.releaseBuffered(Writer.nullWriter()));
    if (unread + rest.skip(at.getCharOffset() + 1) > at.getCharOffset()) {
      file.brokeOffEarly(message);
    } else {
      file.brokeOff(message);
    }
  }

  /** For a reader that takes the tokens itself. It stands at the current value. */
  public JsonParser parser() {
    return parser;
  }

  /** Visits each member of the current object. What the visit leaves unread is skipped. */
  public void members(NextStage<String> visit) throws IOException {
    if (parser.isExpectedStartObjectToken()) {
      for (String name; (name = parser.nextFieldName()) != null; parser.skipChildren()) {
        parser.nextToken();
        visit.accept(name);
      }
    }
    parser.skipChildren();
  }

  public void elements(Visit visit) throws IOException {
    if (parser.isExpectedStartArrayToken()) {
      for (; parser.nextToken() != JsonToken.END_ARRAY; parser.skipChildren()) {
        visit.read(this);
      }
    }
  }

  /** Hands on each object of the current array, and tells the file where it stands. */
  public void records(NextStage<Fields> next) throws IOException {
    String array = parser.currentName() + " record";
    long[] count = {0};
    elements(
        unused -> {
          long line = parser.currentTokenLocation().getLineNr();
          count[0]++;
          Fields record = object();
          // Many documents are one line long.
          requireNonNull(file)
              .nextRecord(line > 1 ? "line" : array, line > 1 ? line : count[0], record::describe);
          next.accept(record);
        });
  }

  public Fields object() throws IOException {
    return value() instanceof Fields fields ? fields : Fields.NONE;
  }

  /** Returns the current value as {@link Fields} would hold it. */
  public @Nullable Object value() throws IOException {
    room = MAX_RECORD_SIZE;
    return nested();
  }

  private @Nullable Object nested() throws IOException {
    room -= VALUE_SIZE;
    if (room < 0) {
      parser.skipChildren();
      return null;
    }
    return switch (parser.currentToken()) {
      case START_OBJECT -> fields();
      case START_ARRAY -> list();
      case VALUE_STRING -> {
        room -= parser.getTextLength();
        yield parser.getText();
      }
      case VALUE_NUMBER_INT ->
          parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
              ? parser.getDecimalValue()
              : (Object) parser.getLongValue();
      case VALUE_NUMBER_FLOAT -> parser.isNaN() ? null : parser.getDecimalValue();
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      default -> null;
    };
  }

  private Fields fields() throws IOException {
    Map<String, Object> values = new LinkedHashMap<>();
    for (String name; (name = parser.nextFieldName()) != null; ) {
      parser.nextToken();
      Object value = nested();
      if (value != null) {
        values.put(name, value);
      }
    }
    return new Fields(values);
  }

  private List<Object> list() throws IOException {
    List<Object> values = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      Object value = nested();
      if (value != null) {
        values.add(value);
      }
    }
    return values;
  }
}
