package io.gpuspan.e2e.report;

import com.google.gson.JsonElement;
import com.sun.security.auth.module.UnixSystem;
import io.gpuspan.e2e.Folders;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Chromium, through {@code chromedriver} on the PATH. */
final class Chromium extends Browser {
  Chromium() {
    super("chromedriver", "--port=0");
    connect(
        "started successfully on port ",
        Map.of(
            "goog:chromeOptions", Map.of("args", flags()),
            "goog:loggingPrefs", Map.of("browser", "WARNING"),
            "timeouts", Map.of("script", 120_000)));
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

  @Override
  void setScreen(int width, int height) {
    emulate(
        "setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  @Override
  void setColorScheme(String scheme) {
    Object preference = Map.of("name", "prefers-color-scheme", "value", scheme);
    emulate("setEmulatedMedia", Map.of("features", List.of(preference)));
    evaluate("null");
  }

  @Override
  List<JsonElement> complaints() {
    return post("/se/log", Map.of("type", "browser")).getAsJsonArray().asList();
  }

  @Override
  JsonElement await(String promise) {
    return post("/execute/sync", Map.of("script", "return " + promise, "args", List.of()));
  }

  private void emulate(String command, Map<String, ?> parameters) {
    post("/goog/cdp/execute", Map.of("cmd", "Emulation." + command, "params", parameters));
  }
}
