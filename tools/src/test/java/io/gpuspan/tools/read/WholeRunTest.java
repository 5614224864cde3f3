package io.gpuspan.tools.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.gpuspan.model.Event;
import io.gpuspan.tools.read.run.ApplicationSpan;
import io.gpuspan.tools.read.run.MetricPoint;
import io.gpuspan.tools.read.run.Origin;
import io.gpuspan.tools.read.run.RunSink;
import io.gpuspan.tools.read.timeline.ReadListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a sink gets that asks for more than the GPU spans, and how repeated input is treated. */
class WholeRunTest {
  private static final String METRICS =
      """
      {"resourceMetrics":[{"resource":{"attributes":[{"key":"process.pid","value":{"intValue":"90"}}]},\
      "scopeMetrics":[{"metrics":[\
      {"histogram":{"dataPoints":[{"timeUnixNano":"7","count":"3","sum":0.5,"max":0.3,\
      "bucketCounts":["0","2","1"],"explicitBounds":[0.01,0.2]}],"aggregationTemporality":1},"name":"gpu.kernel.duration"},\
      {"name":"gpu.copy.duration","exponentialHistogram":{"aggregationTemporality":2,"dataPoints":[\
      {"count":"4","sum":9,"scale":-1,"positive":{"offset":1,"bucketCounts":["4"]}}]}},\
      {"name":"gpu.memory.usage","gauge":{"dataPoints":[{"asInt":"4096"}]}},\
      {"name":"jvm.memory.used","sum":{"dataPoints":[{"asInt":"1"}]}}]}]}]}
      """;

  @TempDir Path folder;
  private final List<Event> events = new ArrayList<>();
  private final List<ApplicationSpan> own = new ArrayList<>();
  private final List<MetricPoint> points = new ArrayList<>();

  private void read(String name, String text) throws IOException {
    RunSink sink =
        new RunSink() {
          @Override
          public void accept(Event event) {
            events.add(event);
          }

          @Override
          public void applicationSpan(ApplicationSpan span) {
            own.add(span);
          }

          @Override
          public void metric(MetricPoint point) {
            points.add(point);
          }

          @Override
          public boolean wantsOrigins() {
            return true;
          }
        };
    Logs.of(Files.writeString(folder.resolve(name), text)).readInto(sink, ReadListener.SILENT);
  }

  private List<String> origins() {
    return events.stream()
        .map(e -> e.attributes().get(Origin.PLACE) + ": " + e.attributes().get(Origin.TEXT))
        .toList();
  }

  @Test
  void getsTheApplicationsSpans() throws IOException {
    read("spans.jsonl", Fixtures.OTLP);
    assertThat(own)
        .extracting(ApplicationSpan::service, ApplicationSpan::name, ApplicationSpan::isEntry)
        .containsExactly(tuple("shop", "GET /score", true));
    assertThat(events).hasSize(3);
  }

  @Test
  void getsTheGpuMetricsOfEachKind() throws IOException {
    read("metrics.jsonl", METRICS);
    assertThat(points)
        .extracting(MetricPoint::name, MetricPoint::isDelta, MetricPoint::value, MetricPoint::count)
        .containsExactly(
            tuple("gpu.kernel.duration", true, 0.5, 3L),
            tuple("gpu.copy.duration", false, 9.0, 4L),
            tuple("gpu.memory.usage", false, 4096.0, 0L));
  }

  @Test
  void eachRecordHasItsOwnLineEvenIfItIsHandedOnLater() throws IOException {
    read(
        "hip.txt",
        "900 7:7 1:0:\"step\"\nhello\n1000:1100 7:7 hipFree(ptr=0x10) :1\n1200 7:7 2:0:\"\"\n");
    read(
        "strace.txt",
        "1 ioctl(3</dev/kfd>, 0xc0084b01 <unfinished ...>\n2 getpid() = 2\n1 <... ioctl resumed>, 0x7f) = 0\n");
    read("copy.csv", "Direction,Start_Timestamp,End_Timestamp\nHOST_TO_DEVICE,10,20\n");
    assertThat(origins())
        .containsExactly(
            "hip.txt, line 1: 900 7:7 1:0:\"step\"",
            "hip.txt, line 3: 1000:1100 7:7 hipFree(ptr=0x10) :1",
            "strace.txt, line 1: 1 ioctl(3</dev/kfd>, 0xc0084b01 <unfinished ...>\n1 <... ioctl resumed>, 0x7f) = 0",
            "copy.csv, line 2: Direction=HOST_TO_DEVICE, Start_Timestamp=10, End_Timestamp=20");
  }

  @Test
  void aFileGivenTwiceOrCopiedCountsOnce() throws IOException {
    String log = "1000:1100 7:7 hipFree(ptr=0x10) :1\n";
    Path file = Files.writeString(folder.resolve("a.txt"), log);
    Reading reading =
        Reading.of(Logs.of(file, file, Files.writeString(folder.resolve("b.txt"), log)));
    assertThat(reading.events).hasSize(1);
    assertThat(reading.allNotes()).contains("a.txt is given twice", "b.txt is the same as");
  }

  @Test
  void aSpanInTwoFilesCountsOnce() throws IOException {
    Reading reading = Reading.of(Fixtures.OTLP, METRICS + Fixtures.OTLP);
    assertThat(reading.events).hasSize(3);
    assertThat(reading.allNotes()).contains("an earlier file has too, counted once: 3");
  }

  @Test
  void anEndThatIsNoTimeLosesOnlyItsSpan() throws IOException {
    Reading reading =
        Reading.of(Fixtures.OTLP.replace("1700000000000009002", "9223372036854775807"));
    assertThat(reading.names()).hasSize(2).doesNotContain("Blur");
    assertThat(reading.allNotes()).contains("without valid ids and times skipped: 1");
  }

  @Test
  void saysWhenLogsWithoutAProcessAreOfTwoRuns() throws IOException {
    String table = "Kernel_Name,Start_Timestamp,End_Timestamp\nblur,%d,%d\n";
    assertThat(Reading.of(table.formatted(10, 20), table.formatted(30, 40)).allNotes())
        .contains("compare");
    assertThat(Reading.of(table.formatted(10, 20), table.formatted(15, 40)).notes).isEmpty();
  }
}
