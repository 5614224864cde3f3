package io.gpuspan.e2e.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.gson.Gson;
import io.gpuspan.demo.TwoQueuePipeline;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.report.Browser.Point;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;

/** Uses the page as a person would. Each test leaves a screenshot under {@code target/e2e}. */
class TimelineIT {
  private static final String ENTER = "\uE007";
  private static final String ESCAPE = "\uE00C";

  private static Browser browser;

  @BeforeAll
  static void startBrowser() {
    browser = new Browser();
  }

  @AfterAll
  static void stopBrowser() {
    browser.close();
  }

  @AfterEach
  void thePageLoggedNoErrors(TestInfo test) throws IOException {
    String name = test.getTestMethod().orElseThrow().getName();
    browser.saveScreenshot(Folders.fresh("screenshot").resolve(name + ".png"));
    assertThat(browser.complaints()).isEmpty();
  }

  @Test
  void aClickOnAKernelShowsItsJavaLine() {
    Result run = Jvm.app(Jdk.JDK17, TwoQueuePipeline.class).run().assertSuccess();
    long line =
        run.spans().layer("java").operation("launch").stream()
            .findAny()
            .orElseThrow()
            .number("code.line.number");
    open(run.spansFile());
    assertThat(
            browser.evaluate("timeline.lanes.map((lane) => lane.title).join('\\n')").getAsString())
        .containsPattern("(?m)^main · .*(\\n.*)*\\nqueue .*\\nqueue ");

    browser.click("#table tbody tr");
    Point kernel = centreOf("timeline.selected");
    browser.type("body", ESCAPE);
    assertThat(browser.text("#details")).doesNotContain("square");
    browser.click(kernel);
    assertThat(browser.text("#details h3")).isEqualTo("square");
    assertThat(browser.text("#java-line")).contains("TwoQueuePipeline.java:" + line, "thread main");
  }

  @Test
  void aHundredThousandSpansCanBeZoomedPannedAndSearched() throws IOException {
    open(
        write(
            LongStream.range(0, 25_000).mapToObj(i -> launch(i, i == 17_000 ? "needle" : "hay"))));
    assertThat(browser.text("#summary")).contains("100,000 spans");

    String needle = "spans.find((span) => span.name === 'needle')";
    double whole = number("view.length");
    for (int notch = 0; notch < 9; notch++) {
      browser.wheel(centreOf(needle), -360);
    }
    assertThat(number("view.length")).isLessThan(whole / 1000);

    Point before = centreOf(needle);
    browser.drag(before, new Point(before.x() - 120, before.y()));
    Point after = centreOf(needle);
    assertThat(after.x()).isCloseTo(before.x() - 120, within(1));
    assertThat(isPainted(after)).isTrue();
    browser.click(after);
    assertThat(browser.text("#java-line")).contains("App.java:17001");

    browser.click("#zoom-all");
    assertThat(number("view.length")).isEqualTo(whole);
    browser.type("#search", "app.java:24999" + ENTER);
    assertThat(browser.text("#matches")).startsWith("1 of 3");
    assertThat(browser.text("#java-line")).contains("App.java:24999");

    browser.click("#findings article button");
    assertThat(browser.text("#findings")).contains("Launches are too small");
    assertThat(browser.text("#details h3")).isEqualTo("hay");
  }

  @Test
  void namesStayText() throws IOException {
    String name = "</script><!--<b id=\"bold\">f<float>(&amp;) {{data}} $1 größe";
    open(write(Stream.of(launch(0, name))));
    assertThat(browser.text("#table tbody td")).isEqualTo(name);
    browser.click("#table tbody tr");
    browser.click(centreOf("timeline.selected"));
    assertThat(browser.text("#details h3")).isEqualTo(name);
    assertThat(browser.evaluate("$('bold')").isJsonNull()).isTrue();
  }

  @Test
  void anUntimedLogShowsItsOrderAndNoTimes() throws IOException {
    open(
        write(
            Stream.of(
                "open(\"/dev/kfd\", O_RDWR) = 3",
                "open(\"/dev/dri/renderD128\", O_RDWR) = -1 EACCES (Permission denied)")));
    assertThat(browser.text("#notes")).contains("untimed");
    browser.click("#findings article button");
    assertThat(browser.text("#details")).contains("driver · untimed", "/dev/dri/renderD128");
  }

  private static void open(Path trace) {
    Result result =
        Jvm.command(Jdk.JDK17, "convert", trace, "--to", "html", "-o", "page.html")
            .run()
            .assertSuccess();
    browser.open(result.folder().resolve("page.html"));
  }

  private static double number(String expression) {
    return browser.evaluate(expression).getAsDouble();
  }

  private static Point centreOf(String span) {
    return browser.point(
        """
        ((box, canvas) => ({x: canvas.x + box.x + (box.width - 1) / 2, y: canvas.y + box.y + 3}))(
          timeline.boxOf(%s), $('lanes').getBoundingClientRect())"""
            .formatted(span));
  }

  /** Kernels are green. */
  private static boolean isPainted(Point point) {
    return browser
        .evaluate(
            """
            (([red, green]) => green > red + 30)($('lanes').getContext('2d')
              .getImageData(%d, %d - $('lanes').getBoundingClientRect().y, 1, 1).data)"""
                .formatted(point.x(), point.y()))
        .getAsBoolean();
  }

  private static Path write(Stream<String> lines) throws IOException {
    return Files.write(Folders.fresh("timeline").resolve("trace"), lines.toList());
  }

  /** One line of OTLP JSON: the four spans of a tiny launch from line {@code index + 1}. */
  private static String launch(long index, String kernel) {
    String name = new Gson().toJson(kernel);
    String launch = text("gpu.operation", "\"launch\"") + "," + text("gpu.kernel.name", name);
    String thread = integer("thread.os_id", 100 + index % 2);
    String site =
        text("code.file.path", "\"App.java\"") + "," + integer("code.line.number", index + 1);
    return "{\"resourceSpans\":[{\"scopeSpans\":[{\"spans\":[%s,%s,%s,%s]}]}]}"
        .formatted(
            span(index, 1, "batch", "\"batch\"", 0, 16, thread),
            span(index, 2, "java", "\"CL.launch\"", 0, 6, String.join(",", launch, site, thread)),
            span(index, 3, "api", "\"clEnqueueNDRangeKernel\"", 1, 5, launch + "," + thread),
            span(index, 4, "device", name, 8, 16, launch + "," + integer("gpu.queue.id", 1)));
  }

  /** A span whose parent is the one with the id before its own. */
  private static String span(
      long index, int id, String layer, String name, int fromUs, int toUs, String attributes) {
    long origin = 1_700_000_000_000_000_000L + index * 20_000;
    return """
    {"traceId":"%032x","spanId":"%016x","parentSpanId":"%016x","name":%s,\
    "startTimeUnixNano":"%d","endTimeUnixNano":"%d","attributes":[%s,%s]}"""
        .formatted(
            index + 1,
            8 * index + id + 1,
            8 * index + id,
            name,
            origin + fromUs * 1000L,
            origin + toUs * 1000L,
            text("gpu.layer", '"' + layer + '"'),
            attributes);
  }

  private static String text(String key, String json) {
    return "{\"key\":\"%s\",\"value\":{\"stringValue\":%s}}".formatted(key, json);
  }

  private static String integer(String key, long value) {
    return "{\"key\":\"%s\",\"value\":{\"intValue\":\"%d\"}}".formatted(key, value);
  }
}
