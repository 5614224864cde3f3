package io.gpuspan.tools.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes a page with its styles and scripts, around one object of JSON. */
final class Template {
  private static final String DATA = "{{data}}";
  private static final Pattern INCLUDE = Pattern.compile("/\\* include (\\S+) \\*/");
  private static final JsonFactory JSON =
      new JsonFactoryBuilder().characterEscapes(new ScriptEscapes()).build();

  /** Takes the object's fields. */
  final JsonGenerator json;

  private final OutputStream out;
  private final String end;

  Template(String name, OutputStream out) throws IOException {
    this.out = out;
    String page = expanded(name);
    int data = page.indexOf(DATA);
    end = page.substring(data + DATA.length());
    out.write(page.substring(0, data).getBytes(UTF_8));
    json = JSON.createGenerator(out);
    json.writeStartObject();
  }

  /** Flushes the stream, and leaves it open. */
  void finish() throws IOException {
    json.writeEndObject();
    json.flush();
    out.write(end.getBytes(UTF_8));
    out.flush();
  }

  private static String expanded(String name) {
    return INCLUDE
        .matcher(read(name))
        .replaceAll(include -> Matcher.quoteReplacement(expanded(include.group(1))));
  }

  private static String read(String name) {
    try (InputStream in = Template.class.getResourceAsStream(name)) {
      return new String(Objects.requireNonNull(in, name).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
