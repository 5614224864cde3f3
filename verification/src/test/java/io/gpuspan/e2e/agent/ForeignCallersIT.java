package io.gpuspan.e2e.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ForeignCallersIT {
  private static final Path TARGET = Folders.TARGET;

  @OnEachJdk
  void jnaCallsGetSpansInEachMapping(Jdk jdk) {
    checkJna(Jvm.app(jdk, JnaApp.class));
  }

  @Test
  void anOldJnaWorksBesideOurs() {
    checkJna(
        Jvm.app(Jdk.JDK17, JnaApp.class)
            .onlyClassPath(
                TARGET.resolve("test-classes"),
                TARGET.resolve("lib/jocl.jar"),
                TARGET.resolve("lib-neighbours/jna.jar")));
  }

  /** That agent has a ByteBuddy of its own, and rewrites class loaders with it. */
  @Test
  void aTemplateWorksBesideTheOfficialAgent() {
    try (HttpReceiver official = new HttpReceiver()) {
      checkJna(
          Jvm.app(Jdk.JDK17, JnaApp.class)
              .flagsBeforeAgent(
                  "-javaagent:" + TARGET.resolve("lib-neighbours/opentelemetry-javaagent.jar"))
              .flags("-XX:TieredStopAtLevel=1")
              .env("OTEL_EXPORTER_OTLP_ENDPOINT", official.url()));
    }
  }

  @Test
  void downcallHandlesGetSpans() {
    String source = TARGET.resolve("test-classes/agent/FfmApp.java").toString();
    Result result = Jvm.app(Jdk.JDK25, source).run().assertSuccess();
    Labelled spans = new Labelled(result.spans().assertContract());

    assertThat(result.stdout()).isEqualTo("refused 7\n");
    assertThat(result.notices()).isEmpty();
    assertCall(spans.one("exact"), "ffm", "clFinish");
    assertCall(spans.one("wrapper"), "ffm", "clFinish");
    assertCall(spans.one("created"), "ffm", "clCreateBuffer");
    assertCall(spans.one("void"), "ffm", "clFlush");
    assertOnlyBlockingReadsEndABatch(spans.all("reads"));
    assertThat(error(spans, "status")).isEqualTo("CL_INVALID_COMMAND_QUEUE");
    assertThat(error(spans, "errcode")).isEqualTo("CL_INVALID_BUFFER_SIZE");
    assertThat(error(spans, "exception")).isEqualTo("java.lang.IllegalArgumentException");
    assertThat(spans.all("no GPU")).isEmpty();
    assertThat(spans.one("exact").resource()).containsEntry("service.name", "FfmApp");
  }

  private static void checkJna(Jvm jvm) {
    Result result = jvm.run().assertSuccess();
    Labelled spans = new Labelled(result.spans().assertContract());

    assertThat(result.stdout()).isEqualTo("7\n");
    assertThat(result.notices()).isEmpty();
    for (String label : List.of("interface", "function", "direct", "direct reference")) {
      assertCall(spans.one(label), "jna", "clFinish");
    }
    assertCall(spans.one("registered elsewhere"), "jna", "clFlush");
    assertOnlyBlockingReadsEndABatch(spans.all("reads"));
    assertOnlyBlockingReadsEndABatch(spans.all("direct reads"));
    assertThat(error(spans, "interface status")).isEqualTo("CL_INVALID_COMMAND_QUEUE");
    assertThat(error(spans, "interface errcode")).isEqualTo("CL_INVALID_BUFFER_SIZE");
    assertThat(error(spans, "direct errcode")).isEqualTo("CL_INVALID_BUFFER_SIZE");
    assertThat(spans.all("no GPU")).isEmpty();
  }

  private static void assertCall(Span span, String binding, String function) {
    assertThat(span.text("gpu.binding")).isEqualTo(binding);
    assertThat(span.name()).endsWith("." + function);
    assertThat(span.failed()).isFalse();
    assertThat(span.children().names()).containsExactly(function);
  }

  private static void assertOnlyBlockingReadsEndABatch(Spans reads) {
    String first = reads.iterator().next().traceId();
    assertThat(reads)
        .extracting(read -> read.traceId().equals(first))
        .containsExactly(true, true, false, false);
  }

  private static String error(Labelled spans, String label) {
    return spans.one(label).text("error.type");
  }
}
