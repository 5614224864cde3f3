package io.gpuspan.e2e.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.report.Browser.Point;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Opens pages in each browser, on a screen of 1280×720. Each test leaves a screenshot under {@code
 * target/e2e}.
 */
@ParameterizedClass(name = "{0}")
@ValueSource(strings = {"chromium", "firefox"})
abstract class TimelinePage {
  static Browser browser;

  @Parameter String browserName;

  @BeforeParameterizedClassInvocation
  static void startBrowser(String name) {
    browser = name.equals("firefox") ? new Firefox() : new Chromium();
  }

  @AfterParameterizedClassInvocation(injectArguments = false)
  static void stopBrowser() {
    browser.close();
  }

  @BeforeEach
  void beginInTheLight() {
    browser.setScreen(1280, 720);
    browser.setColorScheme("light");
  }

  @AfterEach
  void thePageLoggedNoErrors(TestInfo test) throws IOException {
    String name = browserName + "-" + test.getTestMethod().orElseThrow().getName();
    browser.saveScreenshot(Folders.fresh("screenshot").resolve(name + ".png"));
    assertThat(browser.complaints()).isEmpty();
  }

  static void open(Path trace) {
    Result result =
        Jvm.command(Jdk.JDK17, "convert", trace, "--to", "html", "-o", "page.html")
            .run()
            .assertSuccess();
    browser.open(result.folder().resolve("page.html").toUri().toString());
  }

  static void openLines(Object... lines) throws IOException {
    open(Stream.of(lines));
  }

  static void open(Stream<?> lines) throws IOException {
    List<String> texts = lines.map(Object::toString).toList();
    open(Files.write(Folders.fresh("timeline").resolve("trace"), texts));
  }

  static double number(String expression) {
    return browser.evaluate(expression).getAsDouble();
  }

  static String string(String expression) {
    return browser.evaluate(expression).getAsString();
  }

  static List<String> strings(String expression) {
    return browser.evaluate(expression).getAsJsonArray().asList().stream()
        .map(JsonElement::getAsString)
        .toList();
  }

  /** Returns the text of each element that matches. */
  static List<String> texts(String selector) {
    return strings("[...document.querySelectorAll('" + selector + "')].map((e) => e.innerText)");
  }

  /** Returns each lane as its title, then its rows. */
  static List<String> lanes() {
    return strings(
        """
        timeline.lanes.map(({ title, rows }) => [title, ...[...rows]
          .sort(([, [a]], [, [b]]) => a.top - b.top).map(([row]) => row)].join(' | '))""");
  }

  /** Waits until the page has written its view into the address. */
  static String savedAddress() {
    return string(
        """
        new Promise(function check(done) {
          address.pending ? setTimeout(check, 20, done) : done(location.href);
        })""");
  }

  static void tabTo(String selector) {
    String hasFocus = "document.activeElement.matches('" + selector + "')";
    for (int presses = 0; !browser.evaluate(hasFocus).getAsBoolean(); presses++) {
      assertThat(presses).as("presses of Tab to reach %s", selector).isLessThan(30);
      browser.press(Browser.TAB);
    }
  }

  static void showTable(String title) {
    List<String> titles =
        texts("#tabs button").stream().map(t -> t.replaceAll(" \\d+$", "")).toList();
    assertThat(titles).contains(title);
    browser.click("#tabs button:nth-child(" + (titles.indexOf(title) + 1) + ")");
  }

  /** Returns an expression for the first span of this name. */
  static String named(String name) {
    return "spans.find((span) => span.name === " + new Gson().toJson(name) + ")";
  }

  static Point centreOf(String span) {
    return pointOn(span, 0.5);
  }

  /** Returns a point this far along a span, above its label. */
  static Point pointOn(String span, double fraction) {
    return browser.point(
        """
        ((box, canvas) => ({x: canvas.x + box.x + (box.width - 1) * %s, y: canvas.y + box.y + 3}))(
          timeline.boxOf(%s), $('lanes').getBoundingClientRect())"""
            .formatted(fraction, span));
  }

  /** Whether the lanes have this colour of style.css at a point. */
  static boolean hasColor(Point point, String name) {
    return browser
        .evaluate(
            """
            '#' + [...$('lanes').getContext('2d')
              .getImageData(%d, %d - $('lanes').getBoundingClientRect().y, 1, 1).data.slice(0, 3)]
              .map((part) => part.toString(16).padStart(2, '0')).join('') === palette()('%s')"""
                .formatted(point.x(), point.y(), name))
        .getAsBoolean();
  }
}
