package io.gpuspan.e2e.report;

import static io.gpuspan.e2e.report.Browser.BACKSPACE;
import static io.gpuspan.e2e.report.Browser.DOWN;
import static io.gpuspan.e2e.report.Browser.ENTER;
import static io.gpuspan.e2e.report.Browser.ESCAPE;
import static io.gpuspan.e2e.report.Browser.RIGHT;
import static io.gpuspan.e2e.report.TimelineSpan.call;
import static io.gpuspan.e2e.report.TimelineSpan.kernel;
import static io.gpuspan.e2e.report.TimelineSpan.span;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.report.Browser.Point;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The flame graph on the timeline's page, and the one that {@code compare} draws. */
class FlameGraphIT extends TimelinePage {
  /** Takes work as "method line kernel microseconds". */
  private static Path run(String... work) throws IOException {
    List<String> lines = new ArrayList<>();
    long now = 0;
    for (String each : work) {
      String[] parts = each.split(" ", -1);
      long id = lines.size() + 1L;
      String stack = "\tat a.Shop.%s(Shop.java:%s)\n\tat a.Shop.main(Shop.java:5)";
      TimelineSpan launch = call(id, "launch", "launch", now, now + 1);
      lines.add(launch.with("code.stacktrace", stack.formatted(parts[0], parts[1])).toString());
      long end = now + Long.parseLong(parts[3]);
      lines.add(kernel(id + 1, parts[2], now, end).under(id).toString());
      now = end;
    }
    return Files.write(Folders.fresh("flames").resolve("trace"), lines);
  }

  private static void openShop() throws IOException {
    open(run("train 20 gemm 500", "train 21 relu 100", "score 30 gemm 400"));
    browser.click("#toggle-flames");
  }

  private static void openDifference(Path before, Path after) {
    Result result =
        Jvm.command(Jdk.JDK17, "compare", before, after, "--flames", "page.html")
            .run()
            .assertSuccess();
    browser.open(result.folder().resolve("page.html").toUri().toString());
  }

  private static String box(String label) {
    return "[...document.querySelectorAll('#flame button')].find((box) => box.innerText === '%s')"
        .formatted(label);
  }

  private static Point on(String label) {
    return browser.point(
        "(({x, y}) => ({x: x + 9, y: y + 9}))(%s.getBoundingClientRect())".formatted(box(label)));
  }

  private static void assertWidth(String label, double share) {
    assertThat(number(box(label) + ".offsetWidth / " + box("all") + ".offsetWidth"))
        .isCloseTo(share, within(0.005));
  }

  private static List<String> frames() {
    return texts("#flame button");
  }

  @Test
  void framesAreAsWideAsTheirTimeAndAClickZooms() throws IOException {
    openShop();
    assertThat(frames())
        .containsExactly("all", "Shop.main", "Shop.train", "gemm", "relu", "Shop.score", "gemm");
    assertWidth("Shop.train", 0.6);
    browser.hover(on("Shop.train"));
    assertThat(browser.text("#tooltip"))
        .contains("a.Shop.train", "600 µs · 60.0% of all · Shop.java:20, Shop.java:21");

    browser.click(on("Shop.train"));
    assertWidth("relu", 1 / 6.0);
    savedAddress();
    browser.reload();
    assertThat(frames()).containsExactly("all", "Shop.main", "Shop.train", "gemm", "relu");
    browser.click(on("all"));
    assertWidth("relu", 0.1);
    browser.click("#flame-back");
    assertWidth("Shop.train", 1);
  }

  @Test
  void aSearchAddsUpItsMatchesAndStepsThroughThem() throws IOException {
    openShop();
    browser.press("/GEMM");
    assertThat(browser.text("#flame-matches")).isEqualTo("2 matches: 900 µs, 90.0% of all");
    assertThat(texts("#flame button:not(.faded)")).containsExactly("gemm", "gemm");
    browser.press(ENTER + ENTER);
    assertThat(frames()).containsExactly("all", "Shop.main", "Shop.score", "gemm");
    browser.press(ESCAPE + "/shop");
    assertThat(browser.text("#flame-matches")).isEqualTo("1 match: 1.00 ms, 100.0% of all");
    browser.press(ESCAPE + "/java:30");
    assertThat(texts("#flame button:not(.faded)")).containsExactly("Shop.score");
  }

  @Test
  void aSearchForALineFindsNoLongerNumber() throws IOException {
    open(run("train 4 gemm 100", "score 41 relu 300"));
    browser.press("v/Shop.java:4");
    assertThat(texts("#flame button:not(.faded)")).containsExactly("Shop.train");
  }

  @Test
  void theKeysReachEveryFrame() throws IOException {
    open(run("train 20 gemm 600", "score 30 gemm 400"));
    browser.press("v");
    tabTo("#flame button");
    browser.press(DOWN + DOWN + RIGHT);
    assertThat(browser.text("#flame-frame")).startsWith("Shop.score 400 µs · 40.0% of all");
    browser.press(ENTER);
    assertWidth("Shop.score", 1);
    assertThat(string("document.activeElement.innerText")).isEqualTo("Shop.score");
    browser.press(BACKSPACE);
    assertWidth("Shop.score", 0.4);
    browser.press("v");
    assertThat(string("document.activeElement.id")).isEqualTo("lanes");
  }

  @Test
  void aTablesRowLeadsBackToTheTimeline() throws IOException {
    openShop();
    assertThat(browser.text("#lead")).contains("By kernel: gemm");
    browser.click("#table tbody tr td");
    assertThat(browser.text("#details h3")).isEqualTo("gemm");
    browser.click(centreOf(named("relu")));
    assertThat(browser.text("#details h3")).isEqualTo("relu");
  }

  @Test
  void namesStayText() throws IOException {
    String name = "</script><b id=\"bold\">{{data}}";
    openLines(span(1, "range", name, 0, 10), kernel(2, name, 0, 10).under(1));
    browser.press("v");
    browser.hover(on(name));
    assertThat(browser.text("#tooltip b")).isEqualTo(name);
    assertThat(frames()).containsExactly("all", name, name);
    assertThat(browser.evaluate("$('bold')").isJsonNull()).isTrue();
  }

  @Test
  void aSampleWithoutAProfileHasANoteAndNoGraph() throws IOException {
    String sample = kernel(1, "blur", 0, 10).with("gpuspan.batches_skipped", 5).toString();
    Path file = Files.writeString(Folders.fresh("flames").resolve("sample"), sample + "\n");
    open(file);
    browser.press("v/blur" + ENTER);
    assertThat(browser.text("#flame")).contains("no flame graph", "only a sample");
    assertThat(frames()).isEmpty();

    openDifference(run("train 20 blur 10"), file);
    assertThat(browser.text("#flame")).contains("For " + file, "only a sample");
  }

  @Test
  void aProfileAloneOpensWithItsFlameGraphAndAFindingWithoutASpan() throws IOException {
    Result run = Jvm.app(Jdk.JDK17, LongRuns.class, "starved").withOpenTelemetry().run();
    try (Stream<String> lines = Files.lines(run.assertSuccess().spansFile())) {
      open(lines.filter(line -> line.startsWith("{\"resourceLogs")));
    }
    assertThat(browser.text("#summary")).contains("only a profile");
    assertThat(browser.text("#flames")).contains("LongRuns.feed", "LongRuns.upload");
    assertThat(browser.text("#lead")).contains("60 launches");
    assertThat(browser.text("#findings")).contains("waits for the host");
    assertThat(texts("#findings button")).isEmpty();
  }

  @Test
  void theDifferenceHasTheLaterWidthsAndShowsWhatIsGone() throws IOException {
    openDifference(
        run("train 20 gemm 200", "score 30 relu 200", "load 40 unpack 100"),
        run("train 25 gemm 700", "score 35 relu 100", "rank 50 sort 200"));
    assertThat(browser.text("#notes")).contains("as measured");
    assertThat(browser.text("#summary")).matches("flames[^/]*/trace → flames[^/]*/trace");
    assertWidth("Shop.train", 0.7);
    assertThat(frames()).doesNotContain("unpack");
    assertThat(string(box("gemm") + ".style.backgroundColor")).contains("--failed) 100%");
    assertThat(string(box("relu") + ".style.backgroundColor")).contains("--build) 100%");
    assertThat(texts("#changes .block > div"))
        .containsExactly(
            "200 µs → 700 µs, +250.0%",
            "new, 200 µs", "200 µs → 100 µs, −50.0%", "gone, was 100 µs");

    browser.click("#changes .block:last-child button");
    assertThat(frames()).containsExactly("all", "Shop.main", "Shop.load", "unpack");
    browser.press("0");
    assertWidth("Shop.load", 0.2);
    browser.press("b");
    assertWidth("Shop.rank", 0.2);
  }

  @Test
  void twiceTheRequestsAreNoChange() throws IOException {
    openDifference(requests(20), requests(40));
    assertThat(browser.text("#notes")).contains("multiplied by 2.00");
    assertThat(browser.text("#changes")).isEqualToIgnoringCase("No changes");
  }

  private static Path requests(int count) throws IOException {
    List<String> lines = new ArrayList<>();
    for (long i = 1; i <= count; i++) {
      long id = 2 * i;
      lines.add(TimelineSpan.own(id, "GET /", 100 * i, 100 * i + 90).inTrace(i).toString());
      lines.add(kernel(id + 1, "gemm", 100 * i, 100 * i + 50).under(id).inTrace(i).toString());
    }
    return Files.write(Folders.fresh("flames").resolve("trace"), lines);
  }
}
