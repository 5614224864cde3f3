package io.gpuspan.e2e.report;

import static io.gpuspan.e2e.report.Browser.ESCAPE;
import static io.gpuspan.e2e.report.TimelineSpan.call;
import static io.gpuspan.e2e.report.TimelineSpan.kernel;
import static io.gpuspan.e2e.report.TimelineSpan.span;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The page's steps through the stretches in which a device is idle. */
class TimelineGapsIT extends TimelinePage {
  /** Gaps of 100, 500 and 200 µs. The other queue's kernel fills what would be a fourth. */
  private static void openThreeGaps() throws IOException {
    openLines(
        kernel(1, "first", 0, 100),
        call(2, "launch", "launch", 150, 160)
            .with("code.file.path", "Shop.java")
            .with("code.line.number", 41),
        kernel(3, "second", 200, 300).under(2),
        span(4, "range", "step", 700, 790),
        span(5, "range", "aten::mm", 710, 780).under(4),
        kernel(6, "third", 800, 900).under(5),
        kernel(7, "beside", 850, 2000).with("gpu.queue.id", 2),
        kernel(8, "within", 1500, 1600),
        kernel(9, "last", 2200, 2300).inTrace(2));
  }

  private static List<String> step(int times) {
    return IntStream.range(0, times)
        .mapToObj(
            unused -> {
              browser.press("g");
              return browser.text("#gap h3").replace("Idle for ", "");
            })
        .toList();
  }

  @Test
  void theLongestComesFirstWithWhatIsOnEitherSide() throws IOException {
    openThreeGaps();
    browser.click("#gap-next");
    assertThat(browser.text("#interval")).isEqualTo("gap 500 µs from 300.0 µs to 800.0 µs");
    assertThat(number("view.from")).isBetween(100_000.0, 300_000.0);
    assertThat(number("view.to")).isBetween(800_000.0, 1_000_000.0);
    assertThat(texts("#gap .block :is(button, code)"))
        .containsExactly("second", "Shop.java:41", "third", "step › aten::mm");
    assertThat(step(3)).containsExactly("200 µs", "100 µs", "500 µs");
    browser.click("#gap-previous");
    assertThat(browser.text("#gap h2")).isEqualToIgnoringCase("Gap 3 of 3");
    browser.press(ESCAPE);
    assertThat(browser.text("#gap")).isEmpty();
  }

  @Test
  void theOrderOfTimeAndTheGapComeBackWithTheAddress() throws IOException {
    openThreeGaps();
    browser.press("o");
    assertThat(step(2)).containsExactly("100 µs", "500 µs");
    savedAddress();
    browser.reload();
    assertThat(browser.text("#gap h2")).isEqualToIgnoringCase("Gap 2 of 3");
    assertThat(step(1)).containsExactly("200 µs");
  }

  @Test
  void aSampleHasOnlyTheGapsWithinATrace() throws IOException {
    openLines(
        kernel(1, "a", 0, 100).with("gpuspan.batches_skipped", 5),
        kernel(2, "b", 150, 200),
        kernel(3, "c", 5000, 5100).inTrace(2),
        span(4, "batch", "summary", 5200, 5900).inTrace(2).with("gpu.summary.launches", 9),
        kernel(5, "d", 6000, 6100).inTrace(2));
    assertThat(step(2)).containsExactly("50.0 µs", "50.0 µs");
    assertThat(browser.text("#gap")).contains("The spans are a sample");
  }

  @Test
  void aBusyDeviceHasNoneToStepThrough() throws IOException {
    openLines(kernel(1, "a", 0, 100), kernel(2, "b", 102, 200));
    browser.press("g");
    assertThat(browser.evaluate("$('gaps').hidden").getAsBoolean()).isTrue();
  }
}
