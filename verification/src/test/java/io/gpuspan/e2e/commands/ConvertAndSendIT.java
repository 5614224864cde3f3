package io.gpuspan.e2e.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConvertAndSendIT {
  private static final String CALL = "9000001000:9000002000 70:71 hipLaunchKernel(stream=0) :1";
  private static final String KERNEL = "9000003000:9000008000 0:0 blur(float*, int):1:70";

  @TempDir Path folder;
  private Path log;

  @BeforeEach
  void writeLog() throws IOException {
    log = Files.write(folder.resolve("run.txt"), List.of("Starting", KERNEL, CALL));
  }

  private static Result command(Object... arguments) {
    return Jvm.command(Jdk.JDK17, arguments).run();
  }

  @OnEachJdk
  void aConvertedLogIsSentWithoutLoss(Jdk jdk) {
    Path converted = folder.resolve("run.jsonl");
    Result conversion =
        Jvm.command(
                jdk,
                "convert",
                log,
                "--to",
                "otlp",
                "-o",
                converted,
                "--start",
                "2024-01-01T00:00:00Z")
            .run()
            .assertSuccess();

    assertThat(conversion.stderr())
        .isEqualTo("gpuspan: " + log + ": skipped 1 line that is not a record\n");
    Span kernel = Spans.read(converted).layer("device").single();
    assertThat(kernel.parent().start()).isEqualTo(1_704_067_200_000_000_000L);
    assertThat(kernel.resource()).containsEntry("service.name", "run");

    try (HttpReceiver receiver = new HttpReceiver()) {
      Result sending = Jvm.command(jdk, "send", converted, "--endpoint", receiver.url()).run();

      assertThat(sending.assertSuccess().stdout()).isEqualTo("Sent 2 spans.\n");
      assertThat(sending.stderr()).isEmpty();
      Span received = receiver.spans().layer("device").single();
      assertThat(identity(received)).isEqualTo(identity(kernel));
      assertThat(received.attributes()).isEqualTo(kernel.attributes());
      Map<String, Object> hinted = new HashMap<>(kernel.resource());
      hinted.putAll(Map.of("ip", "unknown", "host.id", "unknown"));
      assertThat(received.resource()).isEqualTo(hinted);
    }
  }

  private static List<Object> identity(Span span) {
    return List.of(
        span.traceId(), span.id(), span.parentId(), span.name(), span.start(), span.end());
  }

  @Test
  void convertsStandardInputToStandardOutput() {
    try (Child child = Jvm.command(Jdk.JDK17, "convert", "-", "--to", "csv", "-o", "-").start()) {
      child.send(KERNEL);

      assertThat(child.await().assertSuccess().stdout().lines())
          .hasSize(2)
          .last()
          .asString()
          .startsWith("0,\"blur(float*, int)\",0,0,,70,")
          .endsWith(",5000");
    }
  }

  @Test
  void sendFailsInOneLineWhenTheReceiverRefusesOrIsGone() {
    String url;
    try (HttpReceiver receiver = new HttpReceiver().answer(401, Duration.ZERO)) {
      url = receiver.url();
      Result refused = command("send", log, "--endpoint", url).assertExit(1);

      assertThat(refused.stderr())
          .endsWith("gpuspan: cannot send spans to " + url + ": HTTP 401 (0 spans were sent)\n");
    }
    Result gone = command("send", log, "--endpoint", url).assertExit(1);

    assertThat(gone.stderr()).contains("cannot send spans to " + url);
    assertThat(gone.stderr().lines()).allMatch(line -> line.startsWith("gpuspan: "));
  }

  @Test
  void aFailureLeavesEveryFileAsItWas() throws IOException {
    Path output = Files.writeString(folder.resolve("out.json"), "earlier");
    Path letter = Files.writeString(folder.resolve("letter.txt"), "Dear reader,\n");

    Result unknown = command("convert", log, letter, "--to", "perfetto", "-o", output);
    Result ontoInput = command("convert", log, "--to", "text", "-o", folder.resolve("./run.txt"));

    assertThat(unknown.assertExit(1).stderr()).contains("letter.txt is in no known format");
    assertThat(ontoInput.assertExit(1).stderr()).contains("it is one of the inputs");
    assertThat(output).hasContent("earlier");
    assertThat(log).content().startsWith("Starting");
    try (Stream<Path> files = Files.list(folder)) {
      assertThat(files).containsExactlyInAnyOrder(log, output, letter);
    }
  }

  @Test
  void explainsItsUsage() {
    assertThat(command().assertExit(2).stderr()).contains("report", "convert", "send");
    assertThat(command("convert", log, "--to", "pdf", "-o", "x").assertExit(2).stderr())
        .contains("'pdf'", "perfetto")
        .doesNotContain("Exception");
    assertThat(command("send", log, "--endpoint", "jaeger").assertExit(2).stderr())
        .contains("expected a URL");
    assertThat(command("send", "--help").assertSuccess().stdout())
        .contains("--endpoint", "--start");
    assertThat(command("--version").assertSuccess().stdout())
        .matches("gpuspan \\d+\\.\\d+\\.\\S+\n");
  }
}
