package io.gpuspan.exporter.queues;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.exporter.batch.ReadySpans;
import io.gpuspan.exporter.batch.WallClock;
import io.gpuspan.exporter.otlp.Destination;
import io.gpuspan.exporter.otlp.LineFile;
import io.gpuspan.exporter.otlp.Rotation;
import io.gpuspan.exporter.worker.ExitClock;
import io.gpuspan.hooks.RequestSpans;
import io.gpuspan.hooks.record.FollowedSpan;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.Layer;
import io.gpuspan.model.TraceIds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RequestWriterTest {
  @TempDir Path folder;

  private RequestWriter writer(String name) {
    LineFile file = new LineFile(folder.resolve(name), new Rotation(Long.MAX_VALUE, 1));
    return new RequestWriter(
        Destination.file(Destination.Signal.TRACES, file),
        Attributes.empty(),
        new WallClock(System::nanoTime));
  }

  private static void close(RequestWriter writer) {
    writer.close(ExitClock.now() + TimeUnit.MINUTES.toNanos(1));
  }

  private static ReadySpans summaryOf(long id, String name) {
    FollowedSpan request = new FollowedSpan() {};
    request.id = id;
    request.end = new FollowedSpan.End(0, name, "SERVER", 1, 2, null);
    request.hasEnded = true;
    RequestSpans.SHARED.hold(7, id, request);
    return new ReadySpans(
        List.of(
            new Event(TraceIds.of(0, 7), 9, id, "", Layer.BATCH, 1, 2, Attributes.empty(), null)));
  }

  @Test
  void requestsAreFollowedOnlyWhileSomeFileTakesThem() {
    RequestWriter first = writer("first");
    RequestWriter second = writer("second");
    assertThat(RequestSpans.areWanted()).isFalse();
    List.of(first, first, second).forEach(RequestWriter::start);
    close(first);
    close(first);
    first.start();
    assertThat(RequestSpans.areWanted()).isTrue();
    close(second);
    assertThat(RequestSpans.areWanted()).isFalse();
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aFileGetsOnlyTheRequestsWhoseWorkItTook() throws IOException {
    RequestWriter writer = writer("spans");
    writer.start();
    assertThat(writer.watching(spans -> true).test(summaryOf(1, "taken"))).isTrue();
    assertThat(writer.watching(spans -> false).test(summaryOf(2, "refused"))).isFalse();
    close(writer);
    assertThat(Files.readString(folder.resolve("spans")))
        .contains("taken")
        .doesNotContain("refused");
  }
}
