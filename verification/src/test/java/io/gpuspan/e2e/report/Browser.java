package io.gpuspan.e2e.report;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.gpuspan.e2e.Child;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A headless browser with a real mouse and keyboard, through WebDriver. */
abstract class Browser implements AutoCloseable {
  static final String BACKSPACE = "\uE003";
  static final String TAB = "\uE004";
  static final String ENTER = "\uE007";
  static final String ESCAPE = "\uE00C";
  static final String RIGHT = "\uE014";
  static final String DOWN = "\uE015";

  private static final String SHIFT = "\uE008";
  static final Gson GSON = new Gson();

  final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Child driver;
  private String session = "";

  record Point(int x, int y) {}

  Browser(Object... driverCommand) {
    driver = Child.start(Map.of(), driverCommand);
  }

  /** Opens a session once the driver has printed its port, and returns the capabilities. */
  final JsonObject connect(String beforePort, Map<String, ?> wanted) {
    try {
      Pattern port = Pattern.compile(Pattern.quote(beforePort) + "(\\d+)\\D");
      driver.awaitThat("the driver listens", () -> port.matcher(driver.stdout()).find());
      String number = port.matcher(driver.stdout()).results().findFirst().orElseThrow().group(1);
      session = "http://127.0.0.1:" + number + "/session";
      JsonObject started =
          post("", Map.of("capabilities", Map.of("alwaysMatch", wanted))).getAsJsonObject();
      session += "/" + started.get("sessionId").getAsString();
      return started.getAsJsonObject("capabilities");
    } catch (RuntimeException | AssertionError e) {
      driver.close();
      throw e;
    }
  }

  /** Sets the size of the page itself, without the window's frame. */
  abstract void setScreen(int width, int height);

  /** Makes the system prefer "light" or "dark", and waits until the page has been told. */
  abstract void setColorScheme(String scheme);

  /** Returns the warnings and errors on the console since the last call. */
  abstract List<JsonElement> complaints();

  /** Evaluates a promise among the page's own variables, and returns its value. */
  abstract JsonElement await(String promise);

  void open(String address) {
    post("/url", Map.of("url", address));
  }

  void reload() {
    post("/refresh", Map.of());
  }

  /** Evaluates an expression in the page, once what is pending has been painted. */
  JsonElement evaluate(String expression) {
    return await(
        "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
            + (".then(() => " + expression + ")"));
  }

  String text(String selector) {
    return evaluate("document.querySelector(" + GSON.toJson(selector) + ").innerText")
        .getAsString();
  }

  /** Returns the point that an expression gives as {@code {x, y}}. */
  Point point(String expression) {
    return GSON.fromJson(
        evaluate("(({x, y}) => ({x: Math.round(x), y: Math.round(y)}))(" + expression + ")"),
        Point.class);
  }

  void click(String selector) {
    post(element(selector) + "/click", Map.of());
  }

  void type(String selector, String keys) {
    post(element(selector) + "/value", Map.of("text", keys));
  }

  /** Presses these keys in turn, wherever the focus is. */
  void press(String keys) {
    act(
        "key",
        keys.chars()
            .mapToObj(Character::toString)
            .flatMap(key -> Stream.of(key("keyDown", key), key("keyUp", key)))
            .toArray());
  }

  void hover(Point at) {
    act("pointer", Map.of("type", "pointerMove", "x", at.x(), "y", at.y()));
  }

  void shiftDrag(Point from, Point to) {
    act("key", key("keyDown", SHIFT));
    drag(from, to);
    act("key", key("keyUp", SHIFT));
  }

  void click(Point at) {
    drag(at, at);
  }

  void drag(Point from, Point to) {
    act(
        "pointer",
        Map.of("type", "pointerMove", "x", from.x(), "y", from.y()),
        Map.of("type", "pointerDown", "button", 0),
        Map.of("type", "pointerMove", "x", to.x(), "y", to.y()),
        Map.of("type", "pointerUp", "button", 0));
  }

  void wheel(Point at, int pixels) {
    act("wheel", Map.of("type", "scroll", "x", at.x(), "y", at.y(), "deltaX", 0, "deltaY", pixels));
  }

  void saveScreenshot(Path file) throws IOException {
    String png = send(request("/screenshot").GET()).getAsString();
    Files.write(file, Base64.getDecoder().decode(png));
  }

  @Override
  public void close() {
    try (driver) {
      send(request("").DELETE());
    }
  }

  private String element(String selector) {
    JsonElement found = post("/element", Map.of("using", "css selector", "value", selector));
    return "/element/" + found.getAsJsonObject().asMap().values().iterator().next().getAsString();
  }

  private static Object key(String action, String key) {
    return Map.of("type", action, "value", key);
  }

  private void act(String device, Object... steps) {
    post(
        "/actions",
        Map.of("actions", List.of(Map.of("type", device, "id", device, "actions", steps))));
  }

  final JsonElement post(String path, Map<String, ?> body) {
    return send(request(path).POST(BodyPublishers.ofString(GSON.toJson(body))));
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(session + path)).timeout(Duration.ofMinutes(3));
  }

  private JsonElement send(HttpRequest.Builder request) {
    try {
      HttpResponse<String> response =
          http.send(request.build(), HttpResponse.BodyHandlers.ofString());
      if (response.statusCode() != 200) {
        throw new AssertionError(response.uri() + ": " + response.body());
      }
      return JsonParser.parseString(response.body()).getAsJsonObject().get("value");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError(e);
    }
  }
}
