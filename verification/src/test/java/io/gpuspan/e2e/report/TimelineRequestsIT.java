package io.gpuspan.e2e.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.agent.EndingApp;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The page's requests, from {@code file=} alone. */
class TimelineRequestsIT extends TimelinePage {
  private static Path file;

  @BeforeAll
  static void serve() {
    Jvm app = Jvm.app(Jdk.JDK17, EndingApp.class, "silent", "shapes").withOpenTelemetry();
    file = app.run().assertSuccess().spansFile();
  }

  @Test
  void aKernelBeneathAChildLeadsToItsRequestWhichHasASplit() {
    open(file);
    String request = named("with grandchildren");
    assertThat(
            strings(
                "spans.filter((span) => span.layer === 'device' && span.lineage().includes("
                    + request
                    + ")).map((span) => span.name)"))
        .containsExactly("empty");

    showTable("Slowest requests");
    browser.click("#table tbody tr td");
    assertThat(browser.text("#details")).contains("with its own times", "request · 60");
    assertThat(browser.text("#split")).contains("kernels");
  }
}
