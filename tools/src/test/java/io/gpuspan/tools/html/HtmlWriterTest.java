package io.gpuspan.tools.html;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.Layer;
import io.gpuspan.tools.read.run.ApplicationSpan;
import io.gpuspan.tools.read.run.Origin;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.junit.jupiter.api.Test;

/** What needs no browser. TimelineIT, in verification, uses the page itself. */
class HtmlWriterTest {
  private static final Event EVENT =
      new Event("1".repeat(32), 1, 0, "hipFree", Layer.API, 1, 2, Attributes.empty(), null);

  @Test
  void thePageIncludesAllThatItNeeds() throws IOException {
    ByteArrayOutputStream page = new ByteArrayOutputStream();
    HtmlWriter writer = new HtmlWriter(page);
    writer.accept(EVENT);
    writer.finish();
    assertThat(page.toString(UTF_8))
        .contains("hipFree", "class Timeline")
        .doesNotContain("/* include", "{{data}}", "http:", "https:", " src=")
        .endsWith("</html>\n");
  }

  @Test
  void theFirstSpanPastTheLimitIsRefused() throws IOException {
    HtmlWriter writer = new HtmlWriter(OutputStream.nullOutputStream());
    for (int i = 0; i < HtmlWriter.MAX_SPANS; i++) {
      writer.accept(EVENT);
    }
    assertThatIOException()
        .isThrownBy(() -> writer.accept(EVENT))
        .withMessageContainingAll(
            "at most 500,000 spans", "--since", "--to pprof", "--to perfetto");
  }

  @Test
  void requestsTakeOnlyTheRoomThatIsLeftAndOthersTakeNone() throws IOException {
    ByteArrayOutputStream page = new ByteArrayOutputStream();
    HtmlWriter writer = new HtmlWriter(page);
    writer.applicationSpan(own("2".repeat(32), 2, 0, "GET /health", 900));
    writer.applicationSpan(own(EVENT.traceId(), 3, 5, "brief stage", 10));
    writer.applicationSpan(own(EVENT.traceId(), 4, 5, "lengthy stage", 20));
    for (int i = 0; i < HtmlWriter.MAX_SPANS - 2; i++) {
      writer.accept(EVENT);
    }
    writer.applicationSpan(own(EVENT.traceId(), 5, 0, "GET /blur", 15));
    writer.finish();
    assertThat(page.toString(UTF_8))
        .contains("GET /blur", "lengthy stage", "no room for 1 short span of the application")
        .doesNotContain("GET /health", "brief stage");
  }

  @Test
  void recordsShareAKindAndTheirTextIsBounded() throws IOException {
    ByteArrayOutputStream page = new ByteArrayOutputStream();
    HtmlWriter writer = new HtmlWriter(page);
    int fitting = 100;
    String text = "x".repeat(SpanEncoder.MAX_RECORD_TEXT / fitting);
    for (int line = 1; line <= fitting + 2; line++) {
      writer.accept(
          EVENT.withAttributes(
              Attributes.builder()
                  .put(Origin.PLACE, "hip.txt, line " + line)
                  .put(Origin.TEXT, text)
                  .build()));
    }
    writer.finish();
    assertThat(page.size()).isLessThan(SpanEncoder.MAX_RECORD_TEXT + text.length());
    String written = page.toString(UTF_8).replace(text, "");
    assertThat(written).contains("hip.txt, line 102", "the text of the last 2 records");
    assertThat(written.split("\"ownKeys\":\\[\"", -1))
        .as("with a text, and without")
        .hasSize(1 + 2);
  }

  private static ApplicationSpan own(String trace, long id, long parent, String name, long ns) {
    Attributes none = Attributes.empty();
    return new ApplicationSpan(none, trace, id, parent, name, parent == 0, 0, ns, none, null);
  }
}
