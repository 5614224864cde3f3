package io.gpuspan.e2e.report;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import com.sun.security.auth.module.UnixSystem;
import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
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
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Headless Chromium, with a real mouse and keyboard, through {@code chromedriver} on the PATH. */
final class Browser implements AutoCloseable {
  static final String BACKSPACE = "\uE003";
  static final String TAB = "\uE004";
  static final String ENTER = "\uE007";
  static final String ESCAPE = "\uE00C";
  static final String RIGHT = "\uE014";
  static final String DOWN = "\uE015";

  private static final String SHIFT = "\uE008";
  private static final Gson GSON = new Gson();

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Child driver = Child.start(Map.of(), "chromedriver", "--port=0");
  private String session;

  record Point(int x, int y) {}

  Browser() {
    try {
      String port = driver.awaitLine("ChromeDriver was started successfully on port ");
      session = "http://127.0.0.1:" + port.replace(".", "").strip() + "/session";
      Map<String, ?> wanted =
          Map.of(
              "goog:chromeOptions", Map.of("args", flags()),
              "goog:loggingPrefs", Map.of("browser", "WARNING"),
              "timeouts", Map.of("script", 120_000));
      JsonElement started = post("", Map.of("capabilities", Map.of("alwaysMatch", wanted)));
      session += "/" + started.getAsJsonObject().get("sessionId").getAsString();
    } catch (RuntimeException | AssertionError e) {
      driver.close();
      throw e;
    }
  }

  private static List<String> flags() {
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--window-size=1440,900",
                "--user-data-dir=" + Folders.fresh("chromium")));
    if (new UnixSystem().getUid() == 0) {
      flags.add("--no-sandbox");
    }
    return flags;
  }

  void open(String address) {
    post("/url", Map.of("url", address));
  }

  void reload() {
    post("/refresh", Map.of());
  }

  /** Sets the size of the page itself, without the window's frame. */
  void setScreen(int width, int height) {
    emulate(
        "setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  /** Makes the system prefer "light" or "dark", and waits until the page has been told. */
  void setColorScheme(String scheme) {
    Object preference = Map.of("name", "prefers-color-scheme", "value", scheme);
    emulate("setEmulatedMedia", Map.of("features", List.of(preference)));
    evaluate("null");
  }

  /** Evaluates an expression in the page, once what is pending has been painted. */
  JsonElement evaluate(String expression) {
    String script =
        "return new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
            + (".then(() => " + expression + ")");
    return post("/execute/sync", Map.of("script", script, "args", List.of()));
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

  /** Returns the warnings and errors on the console since the last call. */
  List<JsonElement> complaints() {
    return post("/se/log", Map.of("type", "browser")).getAsJsonArray().asList();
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

  private void emulate(String command, Map<String, ?> parameters) {
    post("/goog/cdp/execute", Map.of("cmd", "Emulation." + command, "params", parameters));
  }

  private void act(String device, Object... steps) {
    post(
        "/actions",
        Map.of("actions", List.of(Map.of("type", device, "id", device, "actions", steps))));
  }

  private JsonElement post(String path, Map<String, ?> body) {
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
