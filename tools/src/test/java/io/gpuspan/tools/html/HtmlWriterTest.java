package io.gpuspan.tools.html;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.Layer;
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
        .withMessageContainingAll("at most 500,000 spans", "--to perfetto");
  }
}
