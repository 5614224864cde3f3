package io.gpuspan.e2e.report;

import static java.util.Map.entry;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.gpuspan.e2e.Folders;
import java.net.URI;
import java.net.http.WebSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Firefox, through {@code geckodriver} on the PATH. Its classic WebDriver sees neither the console
 * nor the page's constants, so those are reached through WebDriver BiDi.
 */
final class Firefox extends Browser {
  /** No updates, telemetry or other traffic of its own, and no name resolves. */
  private static final Map<String, ?> QUIET =
      Map.ofEntries(
          entry("network.dns.disabled", true),
          entry("network.proxy.type", 0),
          entry("network.trr.mode", 5),
          entry("network.captive-portal-service.enabled", false),
          entry("network.connectivity-service.enabled", false),
          entry("app.update.disabledForTesting", true),
          entry("app.normandy.enabled", false),
          entry("extensions.update.enabled", false),
          entry("extensions.systemAddon.update.enabled", false),
          entry("media.gmp-manager.updateEnabled", false),
          entry("toolkit.telemetry.enabled", false),
          entry("datareporting.healthreport.uploadEnabled", false),
          entry("datareporting.policy.dataSubmissionEnabled", false),
          entry("datareporting.usage.uploadEnabled", false),
          entry("browser.safebrowsing.malware.enabled", false),
          entry("browser.safebrowsing.phishing.enabled", false),
          entry("dom.push.connection.enabled", false));

  private final LinkedBlockingQueue<JsonElement> console = new LinkedBlockingQueue<>();
  private final WebSocket socket;
  private final String tab;
  private volatile CompletableFuture<JsonObject> answer = new CompletableFuture<>();

  Firefox() {
    super(
        "geckodriver",
        "--port=0",
        "--websocket-port=0",
        "--allow-system-access", // to change the color scheme
        "--profile-root=" + Folders.fresh("firefox"));
    Object options = Map.of("args", List.of("-headless"), "prefs", QUIET);
    JsonObject granted =
        connect(
            "Listening on 127.0.0.1:", Map.of("moz:firefoxOptions", options, "webSocketUrl", true));
    try {
      URI address = URI.create(granted.get("webSocketUrl").getAsString());
      socket = http.newWebSocketBuilder().buildAsync(address, new Messages()).join();
      ask("session.subscribe", Map.of("events", List.of("log.entryAdded")));
      JsonElement tabs = ask("browsingContext.getTree", Map.of()).get("contexts");
      tab = tabs.getAsJsonArray().get(0).getAsJsonObject().get("context").getAsString();
    } catch (RuntimeException | AssertionError e) {
      close();
      throw e;
    }
  }

  @Override
  void setScreen(int width, int height) {
    Object size = Map.of("width", width, "height", height);
    ask("browsingContext.setViewport", Map.of("context", tab, "viewport", size));
  }

  @Override
  void setColorScheme(String scheme) {
    String script =
        "Services.prefs.setIntPref('layout.css.prefers-color-scheme.content-override', %d)"
            .formatted(scheme.equals("dark") ? 0 : 1);
    post("/moz/context", Map.of("context", "chrome"));
    post("/execute/sync", Map.of("script", script, "args", List.of()));
    post("/moz/context", Map.of("context", "content"));
    await(
        """
        new Promise(function check(done) {
          matchMedia('(prefers-color-scheme: %s)').matches ? done() : setTimeout(check, 20, done);
        })"""
            .formatted(scheme));
  }

  @Override
  List<JsonElement> complaints() {
    List<JsonElement> entries = new ArrayList<>();
    console.drainTo(entries);
    return entries;
  }

  @Override
  JsonElement await(String promise) {
    String asJson = promise + ".then((value) => JSON.stringify(value ?? null))";
    JsonObject outcome =
        ask(
            "script.evaluate",
            Map.of("expression", asJson, "target", Map.of("context", tab), "awaitPromise", true));
    if (!outcome.has("result")) {
      throw new AssertionError(promise + ": " + outcome);
    }
    return JsonParser.parseString(outcome.getAsJsonObject("result").get("value").getAsString());
  }

  /** One command is under way at a time, so its id does not matter. */
  private JsonObject ask(String method, Map<String, ?> parameters) {
    answer = new CompletableFuture<>();
    socket
        .sendText(GSON.toJson(Map.of("id", 1, "method", method, "params", parameters)), true)
        .join();
    JsonObject reply = answer.orTimeout(3, TimeUnit.MINUTES).join();
    if (!reply.has("result")) {
      throw new AssertionError(method + ": " + reply);
    }
    return reply.getAsJsonObject("result");
  }

  private final class Messages implements WebSocket.Listener {
    private final StringBuilder text = new StringBuilder();

    @Override
    public @Nullable CompletionStage<?> onText(WebSocket from, CharSequence part, boolean isLast) {
      text.append(part);
      if (isLast) {
        JsonObject message = JsonParser.parseString(text.toString()).getAsJsonObject();
        text.setLength(0);
        if (message.has("method")) {
          console.add(message.get("params"));
        } else {
          answer.complete(message);
        }
      }
      from.request(1);
      return null;
    }
  }
}
