package io.gpuspan.e2e.report;

import static io.gpuspan.e2e.report.Browser.DOWN;
import static io.gpuspan.e2e.report.Browser.ENTER;
import static io.gpuspan.e2e.report.Browser.ESCAPE;
import static io.gpuspan.e2e.report.Browser.RIGHT;
import static io.gpuspan.e2e.report.TimelineSpan.call;
import static io.gpuspan.e2e.report.TimelineSpan.kernel;
import static io.gpuspan.e2e.report.TimelineSpan.span;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gpuspan.demo.TwoQueuePipeline;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.report.Browser.Point;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Uses the page as a person would: its mouse, keys, search and address. */
class TimelineIT extends TimelinePage {
  private static final String COPY = "copy host→device";

  /** Two kernels 100 µs apart, a copy that overlaps the first by 50 µs, and a failure. */
  private static void openSmallTrace() throws IOException {
    openLines(
        call(1, "launch", "launchBlur", 0, 400).with("gpu.kernel.name", "blur"),
        kernel(2, "blur", 100, 300).under(1).with("gpu.queue.id", 1).with("gpu.queue.wait_ns", 7),
        kernel(3, "sharpen", 400, 550).with("gpu.queue.id", 1).with("gpu.kernel.lds_bytes", 4096),
        span(4, "device", COPY, 250, 500)
            .with("gpu.operation", "copy")
            .with("gpu.copy.direction", "host_to_device")
            .with("gpu.copy.bytes", 1 << 20)
            .with("gpu.queue.id", 2),
        call(5, "alloc", "hipMalloc", 600, 1000).failing("hipErrorOutOfMemory"));
  }

  @Test
  void theDemoShowsItsTwoQueuesAndTheLineOfAKernel() {
    Result run = Jvm.app(Jdk.JDK17, TwoQueuePipeline.class).run().assertSuccess();
    long line =
        run.spans().layer("java").operation("launch").stream()
            .findAny()
            .orElseThrow()
            .number("code.line.number");
    open(run.spansFile());
    assertThat(String.join("\n", lanes()))
        .containsPattern("(?m)^main · .*(\\n.*)*\\| queue \\d+ \\| queue \\d+$");

    browser.click("#table tbody tr td");
    Point kernel = centreOf("timeline.selected");
    browser.press(ESCAPE);
    assertThat(browser.text("#details")).doesNotContain("square");
    browser.click(kernel);
    assertThat(browser.text("#details h3")).isEqualTo("square");
    assertThat(browser.text("#java-line")).contains("TwoQueuePipeline.java:" + line, "thread main");
  }

  @Test
  void aReloadOrASharedAddressShowsTheSameView() throws IOException {
    openSmallTrace();
    browser.type("#search", "blur");
    browser.wheel(centreOf(named("blur")), -240);
    browser.click(centreOf(named("blur")));
    browser.shiftDrag(centreOf(named(COPY)), centreOf(named(COPY)));
    showTable("Runtime and driver calls");
    browser.click("#table th button");
    double from = number("view.from");
    double length = number("view.length");
    assertThat(length).isLessThan(600_000);
    String address = savedAddress();

    Runnable share =
        () -> {
          browser.open("about:blank");
          browser.open(address);
        };
    for (Runnable comeBack : List.of(browser::reload, share)) {
      comeBack.run();
      assertThat(number("view.from")).isCloseTo(from, within(0.2));
      assertThat(number("view.length")).isCloseTo(length, within(0.2));
      assertThat(browser.text("#details h3")).isEqualTo("blur");
      assertThat(browser.text("#interval b")).isEqualTo("overlap 50.0 µs");
      assertThat(browser.text("#matches")).isEqualTo("1 of 2");
      assertThat(texts("#table td:first-child")).containsExactly("hipMalloc", "launchBlur");
    }

    browser.click("#table tbody tr td");
    browser.click(
        browser.point(
            "(({x, y}) => ({x: x + 20, y: y + 32}))($('lanes').getBoundingClientRect())"));
    savedAddress();
    browser.reload();
    assertThat(browser.text("#table [aria-current=true] td")).isEqualTo("hipMalloc");
    assertThat(strings("timeline.lanes.map((lane) => lane.isFolded)"))
        .containsExactly("true", "false");
  }

  @Test
  void aDamagedAddressShowsEverythingAndStaysText() throws IOException {
    openSmallTrace();
    String markup = "<b id=\"bold\">(";
    String encoded = URLEncoder.encode(markup, UTF_8);
    browser.open(
        string("location.href.split('#')[0]")
            + "#view=9_x&span=constructor&row=kernels.length&sort=length_up&table=%&scroll=x"
            + ("&measure=0_1000_" + encoded + "&find=" + encoded));
    for (int load = 0; load < 2; load++) {
      assertThat(string("$('search').value")).isEqualTo(markup);
      assertThat(browser.text("#interval b")).isEqualTo("interval 1.00 µs");
      assertThat(number("view.length")).isEqualTo(1_020_000);
      assertThat(browser.evaluate("$('bold') ?? timeline.selected").isJsonNull()).isTrue();
      browser.reload();
    }
  }

  @Test
  void gapsAndOverlapsCanBeMeasured() throws IOException {
    openSmallTrace();
    browser.click(centreOf(named("blur")));
    assertThat(texts("#times dd")).containsExactly("100.000 µs", "300.000 µs");

    browser.shiftDrag(centreOf(named("sharpen")), centreOf(named("sharpen")));
    assertThat(browser.text("#interval")).isEqualTo("gap 100 µs from 300.0 µs to 400.0 µs");
    browser.shiftDrag(centreOf(named(COPY)), centreOf(named(COPY)));
    assertThat(browser.text("#interval")).isEqualTo("overlap 50.0 µs from 250.00 µs to 300.00 µs");

    browser.shiftDrag(pointOn(named("blur"), 0.02), pointOn(named("sharpen"), 0.98));
    assertThat(browser.text("#interval")).isEqualTo("interval 450 µs from 100.0 µs to 550.0 µs");
    browser.press(ESCAPE);
    assertThat(browser.text("#interval")).isEmpty();
  }

  @Test
  void aDragSnapsToTheEndsOfSpansThatAreNotUnderThePointer() throws IOException {
    openLines(
        call(1, "launch", "launch", 0, 10_000),
        kernel(2, "blur", 20_000, 30_000),
        kernel(3, "sharpen", 31_710, 100_000).with("gpu.queue.id", 2));
    for (int y : List.of(10, 32)) { // the ruler, and a lane's title
      Point from = onLanes("timeline.xOf(30e6) + 2", y);
      Point to = onLanes("timeline.xOf(31.71e6) - 2", y);
      if (y == 10) {
        browser.drag(from, to);
      } else {
        browser.shiftDrag(from, to);
      }
      assertThat(browser.text("#interval b")).isEqualTo("interval 1.71 ms");
      browser.press(ESCAPE);
    }
    browser.drag(onLanes("timeline.xOf(30e6) + 2", 10), onLanes("timeline.xOf(60e6)", 10));
    assertThat(number("timeline.measure.interval.to")).isCloseTo(60e6, within(0.2e6));
  }

  @Test
  void theSelectedSpanComesIntoViewInAShorterWindow() throws IOException {
    open(
        IntStream.rangeClosed(1, 12)
            .mapToObj(i -> kernel(i, "k" + i, i, 50).with("gpu.queue.id", i)));
    String isInView =
        "((box) => box.y >= RULER_HEIGHT && box.y + box.height <= $('lanes').clientHeight)"
            + "(timeline.boxOf(timeline.selected))";
    browser.click(centreOf(named("k12")));
    String shared = savedAddress();
    browser.open("about:blank");
    browser.setScreen(1280, 420);
    browser.open(shared);
    assertThat(string(isInView)).isEqualTo("true");

    // One who has scrolled away stays away, until F.
    browser.evaluate("$('timeline').scrollTop = 0");
    savedAddress();
    browser.reload();
    assertThat(string(isInView)).isEqualTo("false");
    browser.press("f");
    assertThat(string(isInView)).isEqualTo("true");
    browser.press("cf");
    assertThat(string(isInView + " && !timeline.lanes[0].isFolded")).isEqualTo("true");
  }

  @Test
  void aTableOpensAtItsFirstRowsAndASpanLeadsToItsOwn() throws IOException {
    open(
        IntStream.range(0, 520)
            .boxed()
            .flatMap(
                i ->
                    Stream.of(
                        call(2 * i + 1, "other", "call" + i, i, 1000),
                        kernel(2 * i + 2, "kernel" + i, i, 1000))));
    for (Runnable change :
        List.<Runnable>of(
            () -> showTable("Runtime and driver calls"), () -> browser.click("#table th button"))) {
      assertThat(number("($('table').scrollTop = 1e6, $('table').scrollTop)")).isPositive();
      change.run();
      assertThat(number("$('table').scrollTop")).isZero();
    }

    browser.type("#search", "kernel519" + ENTER);
    // Hundreds of faded kernels share the last line, and must not add up to a vivid one.
    Point faded = pointOn(named("kernel400"), 0.1);
    String red =
        "$('lanes').getContext('2d').getImageData(%d, %d - $('lanes').getBoundingClientRect().y, 1, 1).data[0]";
    assertThat(number(red.formatted(faded.x(), faded.y()))).isGreaterThan(200);
    browser.click("#rows button");
    assertThat(browser.text("#table tr:focus[aria-current=true] td")).isEqualTo("kernel519");
    assertThat(browser.text("#details h3")).isEqualTo("kernel519");
  }

  @Test
  void aSearchForALineFindsThatLineAlone() throws IOException {
    openLines(
        at("Transpose.java", 4, call(1, "launch", "four", 0, 10)),
        kernel(2, "beneath", 10, 20).under(1),
        at("Transpose.java", 41, call(3, "launch", "fortyOne", 20, 30)),
        at("FastTranspose.java", 4, call(4, "launch", "otherFile", 30, 40)),
        call(5, "sync", "inAStack", 40, 50)
            .with("code.stacktrace", "\tat Transpose.run(Transpose.java:43)"));
    assertThat(find("Transpose.java:4")).containsExactly("beneath", "four");
    assertThat(find("transpose.java:43")).containsExactly("inAStack");
    assertThat(find("Transpose.java:")).hasSize(5);
  }

  @Test
  void anErrorInThePageFailsItsTest() throws IOException {
    openSmallTrace();
    browser.evaluate("void ($('zoom-in').onclick = Tables)");
    browser.click("#zoom-in");
    browser.evaluate("null");
    assertThat(browser.complaints().toString()).contains("TypeError");
  }

  @Test
  void aRecordOfALogShowsItsArgumentsResultAndLine() throws IOException {
    String refused = "open(\"/dev/dri/renderD128\", O_RDWR) = -1 EACCES (Permission denied)";
    openLines("open(\"/dev/kfd\", O_RDWR|O_CLOEXEC) = -1 EPERM (Operation not permitted)", refused);
    assertThat(browser.text("#notes")).contains("untimed");
    browser.click(centreOf("spans[1]"));
    assertThat(browser.text("#details")).contains("driver · untimed");
    assertThat(texts("#times")).isEmpty();
    assertThat(browser.text("#record")).contains("trace, line 2", refused);

    browser.type("#search", "o_cloexec" + ENTER);
    assertThat(browser.text("#matches")).isEqualTo("1 of 1");
    assertThat(browser.text("#record")).contains("trace, line 1", "O_CLOEXEC) = -1 EPERM");
  }

  @Test
  void aSearchFindsErrorsAndAttributesAndKernelsFirst() throws IOException {
    openSmallTrace();
    assertThat(find("outofmemory")).containsExactly("hipMalloc");
    assertThat(find("host_to_device")).containsExactly(COPY);
    assertThat(find("4096")).containsExactly("sharpen");
    assertThat(find("lds_bytes")).containsExactly("sharpen");
    assertThat(find("queue.id=1")).containsExactly("blur", "sharpen");
    assertThat(find("operation=alloc")).containsExactly("hipMalloc");
    assertThat(find("409")).isEmpty();

    // The call is the longer of the two.
    assertThat(find("blur")).containsExactly("blur", "launchBlur");
    browser.press(ENTER);
    assertThat(browser.text("#details h3")).isEqualTo("blur");
    browser.press(ENTER);
    assertThat(browser.text("#details h3")).isEqualTo("launchBlur");
  }

  @Test
  void manySpansCanBeZoomedPannedAndSearched() throws IOException {
    Stream<TimelineSpan> launches =
        LongStream.range(0, 37_500).boxed().flatMap(i -> launch(i, i == 17_000 ? "needle" : "hay"));
    open(Stream.concat(launches, Stream.of(span(1, "range", "checkpoint", 600_018, 600_018))));
    assertThat(browser.text("#summary")).contains("150,001 spans");

    String needle = named("needle");
    double whole = number("view.length");
    for (int notch = 0; notch < 9; notch++) {
      browser.wheel(centreOf(needle), -360);
    }
    assertThat(number("view.length")).isLessThan(whole / 1000);

    Point before = centreOf(needle);
    browser.drag(before, new Point(before.x() - 120, before.y()));
    Point after = centreOf(needle);
    assertThat(after.x()).isCloseTo(before.x() - 120, within(1));
    browser.click(after);
    assertThat(browser.text("#java-line")).contains("App.java:17001");

    browser.click("#zoom-all");
    assertThat(number("view.length")).isEqualTo(whole);
    browser.type("#search", "app.java:24999" + ENTER);
    assertThat(browser.text("#matches")).isEqualTo("1 of 3");
    assertThat(browser.text("#java-line")).contains("App.java:24999");

    browser.click("#findings article button");
    assertThat(browser.text("#findings")).contains("Launches are too small", "At stake: ");
    assertThat(browser.text("#details h3")).isEqualTo("hay");

    // A span of no length is shown in the middle, among its neighbours.
    browser.type("#search", "checkpoint" + ENTER);
    assertThat(number("(view.from + view.to) / 2")).isCloseTo(600_018_000, within(1.0));
    assertThat(number("spans.filter((s) => s.end > view.from && s.start < view.to).length"))
        .isBetween(5.0, 50.0);
    Point mark = centreOf(named("checkpoint"));
    assertThat(hasColor(new Point(mark.x() - 3, mark.y() + 6), "range")).isTrue();
  }

  @Test
  void theKeyboardReachesSpansAndRows() throws IOException {
    openSmallTrace();
    tabTo("#lanes");
    browser.press(DOWN);
    assertThat(browser.text("#details h3")).isEqualTo("launchBlur");
    browser.press(DOWN + "m" + RIGHT + "m");
    assertThat(browser.text("#details h3")).isEqualTo("sharpen");
    assertThat(browser.text("#interval b")).isEqualTo("gap 100 µs");

    browser.press(ESCAPE);
    tabTo("#table tbody tr");
    browser.press(DOWN);
    assertThat(string("getComputedStyle(document.activeElement).outlineWidth")).isEqualTo("2px");
    browser.press(ENTER);
    assertThat(browser.text("#details h3")).isEqualTo("sharpen");
    assertThat(browser.text("#table tr:focus td")).isEqualTo("sharpen");
  }

  @Test
  void fadedAndVividLabelsAreLegibleInBothSchemes() throws IOException {
    openSmallTrace();
    browser.type("#search", "sharpen");
    for (String scheme : List.of("light", "dark")) {
      browser.setColorScheme(scheme);
      for (String name : List.of("sharpen", "blur", "launchBlur", "hipMalloc", COPY)) {
        assertThat(contrastOfLabel(named(name))).as("%s, %s", name, scheme).isGreaterThan(4.5);
      }
    }
  }

  @Test
  void noDetailIsClippedOnASmallScreen() throws IOException {
    TimelineSpan kernel = kernel(1, "k".repeat(400), 0, 10);
    IntStream.range(0, 14).forEach(i -> kernel.with("gpu.attribute_" + i, i));
    openLines(kernel);
    browser.click("#table tbody tr td");

    assertThat(number("innerHeight")).isEqualTo(720);
    assertThat(
            number("$('details').querySelector('dl:last-of-type').getBoundingClientRect().bottom"))
        .isLessThan(720);
    for (String element : List.of("$('details')", "document.documentElement")) {
      assertThat(number("%1$s.scrollHeight - %1$s.clientHeight".formatted(element))).isZero();
      assertThat(number("%1$s.scrollWidth - %1$s.clientWidth".formatted(element))).isZero();
    }
  }

  @Test
  void theTablesSayWhatIsAMeanAndWhatASum() throws IOException {
    openLines(
        kernel(1, "blur", 0, 10).with("gpu.queue.wait_ns", 100).with("gpu.counter.WAVES", 3),
        kernel(2, "blur", 20, 50).with("gpu.queue.wait_ns", 300).with("gpu.counter.WAVES", 4),
        call(3, "copy", "hipMemcpy", 60, 70).with("gpu.copy.bytes", Long.MAX_VALUE - 1),
        call(4, "copy", "hipMemcpy", 80, 90).with("gpu.copy.bytes", Long.MAX_VALUE - 1));
    assertThat(cell("total")).isEqualTo("40.0 µs");
    assertThat(cell("mean wait")).isEqualTo("200 ns");
    assertThat(cell("total WAVES")).isEqualTo("7");
    showTable("Copies");
    assertThat(cell("total copied")).isEqualTo("too large");
  }

  @Test
  void namesStayText() throws IOException {
    String name = "</script><!--<b id=\"bold\">f<float>(&amp;) {{data}} $1 größe";
    open(launch(0, name));
    assertThat(browser.text("#table tbody td")).isEqualTo(name);
    browser.click("#table tbody tr td");
    browser.click(centreOf("timeline.selected"));
    assertThat(browser.text("#details h3")).isEqualTo(name);
    assertThat(browser.evaluate("$('bold')").isJsonNull()).isTrue();
  }

  private static Point onLanes(String x, int y) {
    return browser.point("({x: %s, y: $('lanes').getBoundingClientRect().y + %d})".formatted(x, y));
  }

  private static TimelineSpan at(String file, int line, TimelineSpan span) {
    return span.with("code.file.path", file).with("code.line.number", line);
  }

  /** Searches, and returns the names that are listed. */
  private static List<String> find(String query) {
    browser.press(ESCAPE + "/" + query);
    return texts("#results button");
  }

  /** Returns the first row's text under this heading. */
  private static String cell(String heading) {
    List<String> headings = texts("#table th");
    assertThat(headings).contains(heading);
    return texts("#table td").get(headings.indexOf(heading));
  }

  /** WCAG's ratio of the lightest to the darkest pixel around a label, as laid on the page. */
  private static double contrastOfLabel(String span) {
    return number(
        """
        ((box) => {
          const context = new OffscreenCanvas(60, 14).getContext('2d');
          context.fillStyle = getComputedStyle(document.body).backgroundColor;
          context.fillRect(0, 0, 60, 14);
          context.drawImage($('lanes'), -Math.round(box.x) - 3, -box.y - 2);
          const { data } = context.getImageData(0, 0, 60, 14);
          const linear = (at) => ((data[at] / 255 + 0.055) / 1.055) ** 2.4;
          const levels = Array.from({ length: data.length / 4 }, (_, i) =>
            0.2126 * linear(4 * i) + 0.7152 * linear(4 * i + 1) + 0.0722 * linear(4 * i + 2));
          return (Math.max(...levels) + 0.05) / (Math.min(...levels) + 0.05);
        })(timeline.boxOf(%s))"""
            .formatted(span));
  }

  /** The four spans of a tiny launch from line {@code index + 1}. */
  private static Stream<TimelineSpan> launch(long index, String kernel) {
    long id = 8 * index + 2;
    long at = 20 * index;
    long thread = 100 + index % 2;
    return Stream.of(
            span(id, "batch", "batch", at, at + 16).with("thread.os_id", thread),
            span(id + 1, "java", "CL.launch", at, at + 6)
                .under(id)
                .with("gpu.operation", "launch")
                .with("gpu.kernel.name", kernel)
                .with("code.file.path", "App.java")
                .with("code.line.number", index + 1)
                .with("thread.os_id", thread),
            call(id + 2, "launch", "clEnqueueNDRangeKernel", at + 1, at + 5)
                .under(id + 1)
                .with("gpu.kernel.name", kernel)
                .with("thread.os_id", thread),
            kernel(id + 3, kernel, at + 8, at + 16).under(id + 2).with("gpu.queue.id", 1))
        .map(span -> span.inTrace(index + 1));
  }
}
