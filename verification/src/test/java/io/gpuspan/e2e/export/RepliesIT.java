package io.gpuspan.e2e.export;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Accounts;
import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.GrpcReceiver;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Receiver;
import io.gpuspan.e2e.Receiver.Busy;
import io.gpuspan.e2e.Receiver.Partial;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What a receiver answers is heeded, by the agent and by {@code send}. */
@ParameterizedClass
@ValueSource(strings = {"http/protobuf", "grpc"})
class RepliesIT {
  private static final String PROTOCOL = "OTEL_EXPORTER_OTLP_PROTOCOL";

  private final String protocol;
  private final Receiver receiver;

  RepliesIT(String protocol) {
    this.protocol = protocol;
    receiver = protocol.equals("grpc") ? new GrpcReceiver() : new HttpReceiver();
  }

  @AfterEach
  void stop() {
    receiver.close();
  }

  private Jvm app() {
    return Jvm.app(Jdk.JDK17, Workload.class, "first:3").exportTo(receiver).env(PROTOCOL, protocol);
  }

  private Jvm send() throws IOException {
    Path log = Folders.fresh("log").resolve("run.txt");
    Files.writeString(
        log,
        "9000001000:9000002000 70:71 hipFree(ptr=0) :1\n9000003000:9000004000 70:71 hipFree(ptr=0) :2\n");
    return Jvm.command(Jdk.JDK17, "send", log, "--endpoint", receiver.url())
        .env(PROTOCOL, protocol);
  }

  @Test
  void rejectedSpansAreCountedAndNotSentAgain() throws IOException {
    receiver.replyNext(new Partial(1, "over the quota"));
    Result result = app().withMetrics().run().assertSuccess();

    assertThat(result.notices())
        .singleElement()
        .asString()
        .contains("rejected 1", "over the quota");
    assertThat(Accounts.assertBalanced(result).dropped().with("reason", "export_failed").total())
        .isEqualTo(1);
    assertThat(receiver.spans().stream().map(Span::id)).doesNotHaveDuplicates();

    receiver.replyNext(new Partial(1, "over the quota"));
    assertThat(send().run().assertExit(1).stderr())
        .contains("rejected 1 of them (over the quota) (1 spans were sent)");
  }

  @Test
  void aWarningIsShownAndCostsNothing() {
    receiver.replyNext(new Partial(0, "this endpoint retires soon"));

    Result result = app().withMetrics().run().assertSuccess();

    assertThat(result.notices()).singleElement().asString().contains("retires soon");
    assertThat(Accounts.assertBalanced(result).dropped().total()).isZero();
  }

  /** The rest is longer than any first pause of the sender's own. */
  @Test
  void aRequestedRestIsKept() throws IOException {
    receiver.replyNext(new Busy(2));
    try (Child child = app().start()) {
      child.awaitThat("the spans arrive", () -> receiver.spans().named("first").size() == 3);
      assertThat(child.await().assertSuccess().notices()).isEmpty();
    }
    int ofAgent = receiver.requests().size();
    receiver.replyNext(new Busy(2));
    send().run().assertSuccess();

    List<Receiver.Request> requests = receiver.requests();
    for (int refused : List.of(0, ofAgent)) {
      assertThat(requests.get(refused + 1).nanoTime() - requests.get(refused).nanoTime())
          .isGreaterThanOrEqualTo(Duration.ofSeconds(2).toNanos());
    }
  }

  @Test
  void aRefusalAtExitIsTriedAgain() {
    for (int i = 0; i < 6; i++) {
      receiver.replyNext(new Busy(0));
    }
    Result result = app().option("flush", "3600s").run().assertSuccess();

    assertThat(receiver.spans().named("first")).hasSize(3);
    assertThat(result.notices()).isEmpty();
    Accounts.assertAllArrived(result, receiver.spans());
  }

  @Test
  void aRestThatOutlastsTheProcessDoesNotHoldItUp() {
    receiver.replyNext(new Busy(250));

    Result result = app().withMetrics().run().assertSuccess();

    assertThat(receiver.requests()).hasSize(1);
    Accounts accounts = Accounts.assertBalanced(result);
    assertThat(accounts.exported()).isZero();
    assertThat(result.notices()).hasSize(2).first().asString().contains("cannot send spans");
    assertThat(result.notices().get(1)).endsWith("dropped in all: " + accounts.dropped().total());
  }

  @Test
  void theOtherProtocolGetsAHint() throws IOException {
    String other = protocol.equals("grpc") ? "http/protobuf" : "grpc";
    String hint = "set " + PROTOCOL + "=" + protocol;

    assertThat(app().env(PROTOCOL, other).run().assertSuccess().stderr()).containsOnlyOnce(hint);
    assertThat(send().env(PROTOCOL, other).run().assertExit(1).stderr()).containsOnlyOnce(hint);
  }
}
