package io.gpuspan.e2e.export;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Receiver;
import io.gpuspan.e2e.Receiver.Partial;
import io.gpuspan.e2e.Result;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** An endpoint's credentials reach the receiver, and never the terminal. */
class SecretsIT {
  private final HttpReceiver receiver = new HttpReceiver();
  private final String endpoint = receiver.url().replace("//", "//me:hush1@") + "?token=hush2";

  @AfterEach
  void stop() {
    receiver.close();
  }

  private static String shown(Jvm jvm) {
    Result result = jvm.env("OTEL_EXPORTER_OTLP_HEADERS", "x-key=hush3").run();
    assertThat(result.stdout() + result.stderr()).doesNotContain("hush");
    return result.stdout() + result.stderr();
  }

  @Test
  void theAgentAndSendGiveTheQueryOnlyToTheReceiver() throws IOException {
    Path log = Folders.fresh("log").resolve("run.txt");
    Files.writeString(log, "9000001000:9000002000 70:71 hipFree(ptr=0) :1\n");
    Jvm agent = Jvm.app(Jdk.JDK17, Workload.class, "first:1").option("endpoint", endpoint);

    for (Jvm jvm : new Jvm[] {agent, Jvm.command(Jdk.JDK17, "send", log, "--endpoint", endpoint)}) {
      receiver.replyNext(new Partial(1, "hush2 and hush3 are over the quota"));
      assertThat(shown(jvm)).contains("send spans to " + receiver.url() + ": ", "over the quota");
    }
    assertThat(receiver.requests())
        .map(Receiver.Request::path)
        .containsOnly("/v1/traces?token=hush2");
  }

  @Test
  void nothingThatIsStoredOrServedHasThem() throws IOException {
    int port;
    try (HttpReceiver other = new HttpReceiver()) {
      port = other.port();
    }
    Jvm jvm =
        Jvm.app(Jdk.JDK17, Workload.class, "first:1")
            .withMetrics()
            .option("endpoint", endpoint)
            .option("recorder", "flight")
            .option("prometheus", port);
    Path flight = jvm.folder().resolve("flight");
    try (Child child = jvm.start()) {
      child.awaitThat("spans arrive", () -> !receiver.spans().named("first").isEmpty());

      assertThat(shown(Jvm.command(Jdk.JDK17, "status", flight))).contains(receiver.url());
      try (InputStream page =
          URI.create("http://127.0.0.1:" + port + "/metrics").toURL().openStream()) {
        assertThat(new String(page.readAllBytes(), ISO_8859_1))
            .contains("target_info")
            .doesNotContain("hush");
      }
      assertThat(child.await().assertSuccess().stderr()).doesNotContain("hush");
    }
    for (String name : new String[] {"flight", "spans.jsonl", "metrics.jsonl"}) {
      assertThat(Files.readString(jvm.folder().resolve(name), ISO_8859_1).contains("hush"))
          .as(name)
          .isFalse();
    }
  }

  @Test
  void aMistakeIsShownWithoutThem() {
    for (String arguments :
        new String[] {"endpiont=" + endpoint, "endpoint=" + endpoint + ",hush4"}) {
      assertThat(shown(Jvm.app(Jdk.JDK17, "-version").agentArguments(arguments)))
          .contains("unknown argument");
    }
    assertThat(shown(Jvm.app(Jdk.JDK17, "-version").option("endpoint", endpoint + "|")))
        .contains("bad argument 'endpoint=" + receiver.url());
    assertThat(shown(Jvm.command(Jdk.JDK17, "doctor", endpoint))).contains(receiver.url());
  }
}
