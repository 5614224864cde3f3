package io.gpuspan.tools.read;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.EventSink;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.tools.read.input.Lines;
import io.gpuspan.tools.read.input.UnusableLogException;
import io.gpuspan.tools.read.timeline.ReadListener;
import io.gpuspan.tools.read.timeline.RecentCalls;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class LogsTest {
  private static final String EACH_FORMAT = "io.gpuspan.tools.read.Fixtures#ALL";

  @TempDir Path folder;

  @ParameterizedTest
  @FieldSource(EACH_FORMAT)
  void encodingLineEndsAndGzipMakeNoDifference(String text) throws IOException {
    String windows = "\ufeff" + text.replace("\n", "\r\n");
    byte[] bytes = text.getBytes(UTF_8);
    ByteArrayOutputStream twoMembers = new ByteArrayOutputStream();
    twoMembers.write(gzip(Arrays.copyOf(bytes, 99)));
    twoMembers.write(gzip(Arrays.copyOfRange(bytes, 99, bytes.length)));

    List<Event> expected = Reading.of(text).events;
    assertThat(Reading.of(windows).events).isEqualTo(expected);
    assertThat(Reading.of(windows.getBytes(UTF_16LE)).events).isEqualTo(expected);
    assertThat(Reading.of(text.replace('\n', '\r')).events).isEqualTo(expected);
    assertThat(Reading.of(text.strip()).events).isEqualTo(expected);
    assertThat(Reading.of(twoMembers.toByteArray()).events).isEqualTo(expected);
  }

  @ParameterizedTest
  @FieldSource(EACH_FORMAT)
  void aLastLineCutAnywhereLosesOnlyItself(String log) throws IOException {
    String text = log.equals(Fixtures.OTLP) ? log + log : log;
    int lastLine = text.lastIndexOf('\n', text.length() - 2) + 1;
    List<String> before = outline(Reading.of(text.substring(0, lastLine)));
    List<String> whole = outline(Reading.of(text));

    for (int end = lastLine; end < text.length(); end++) {
      assertThat(outline(Reading.of(text.substring(0, end))))
          .as(text.substring(lastLine, end))
          .isIn(List.of(before, whole));
    }
  }

  private static List<String> outline(Reading log) {
    return log.events.stream()
        .map(event -> event.name() + " " + event.durationNs() + " " + log.resourceOf(event))
        .toList();
  }

  @ParameterizedTest
  @FieldSource(EACH_FORMAT)
  void randomDamageNeverCrashesOrBreaksASpan(String text) throws IOException {
    Random random = new Random(5);
    List<String> noise =
        List.of(
            "",
            "\"",
            "(",
            ")",
            ",",
            ":",
            "\n",
            " ",
            "-",
            "9999999999",
            "0",
            "{",
            "]",
            "E+99",
            "\0");
    for (int round = 0; round < 300; round++) {
      StringBuilder damaged = new StringBuilder(text);
      for (int edit = 0; edit < 4; edit++) {
        int at = random.nextInt(damaged.length());
        damaged.replace(at, at + random.nextInt(4), noise.get(random.nextInt(noise.size())));
      }
      try {
        assertThat(Reading.of(damaged.toString()).events)
            .as(damaged.toString())
            .allMatch(event -> event.startNs() > 0 && event.durationNs() >= 0 && event.id() != 0);
      } catch (UnusableLogException refusal) {
        assertThat(refusal.getMessage()).isNotBlank();
      }
    }
  }

  @Test
  void aCutOffArchiveIsReadAsFarAsItGoes() throws IOException {
    byte[] archive = gzip(launches(5000).getBytes(UTF_8));

    Reading log = Reading.of(Arrays.copyOf(archive, archive.length / 2));

    assertThat(log.events.size()).isBetween(2000, 3000);
    assertThat(log.allNotes()).contains("gzip data ends early");
  }

  @Test
  void logsWithoutDatesEndNowEachByItself() throws IOException {
    Path old = Files.writeString(folder.resolve("old.run.txt"), Fixtures.KFD);
    Path weekLater =
        Files.writeString(
            folder.resolve("new.txt"), Fixtures.HIP_CALLS.replace("90000", "7000090000"));
    long before = Instant.EPOCH.until(Instant.now().minusSeconds(1), ChronoUnit.NANOS);

    Reading log = Reading.of(Logs.of(old, weekLater));

    long after = Instant.EPOCH.until(Instant.now(), ChronoUnit.NANOS);
    assertThat(log.events).hasSize(10).allMatch(e -> e.startNs() > before && e.endNs() <= after);
    assertThat(log.resourceOf(log.one("hipFree")))
        .isEqualTo(
            Attributes.builder()
                .put(Keys.SERVICE_NAME, "old.run")
                .put(Keys.PROCESS_ID, 700L)
                .build());
  }

  @Test
  void joinsMoreCallsThanItRemembersInTracesThatJaegerCanShow() throws IOException {
    int count = RecentCalls.WINDOW + 20_000;
    StringBuilder work = new StringBuilder();
    for (long id = count; id > 0; id--) {
      work.append(stamps(id * 100 + 500_000) + " 0:0 k:" + id + ":1\n");
    }
    String range = "1000000000 1:1 1:0:\"all\"\n9000000000 1:1 2:0:\"\"\n";

    Reading log = Reading.of(work.toString(), launches(count), range);

    Map<Long, Event> byId = log.events.stream().collect(Collectors.toMap(Event::id, e -> e));
    assertThat(log.layer(Layer.DEVICE))
        .hasSize(count)
        .allMatch(
            kernel -> {
              Event call = byId.get(kernel.parent());
              return call.traceId().equals(kernel.traceId())
                  && call.startNs() + 500_000 == kernel.startNs();
            });
    assertThat(
            log.events.stream()
                .collect(Collectors.groupingBy(Event::traceId, Collectors.counting()))
                .values())
        .allMatch(spans -> spans <= 4000);
  }

  @Test
  void workJoinsTheCallOfItsOwnProcessEvenIfItsClockIsSlightlyEarly() throws IOException {
    Reading log =
        Reading.of(
            """
            2000000000:2000000100 1:1 hipLaunchKernel() :1
            2000000010:2000000100 2:2 hipMemset() :1
            1999999900:2000000300 0:0 k:1:1
            2000000200:2000000300 0:0 stranger:1:3
            """);

    assertThat(log.one("k").parent()).isEqualTo(log.one("hipLaunchKernel").id());
    assertThat(log.one("stranger").parent()).isZero();
  }

  @Test
  void refusalsNameTheCause() {
    assertThatThrownBy(() -> Reading.of("name,age\nAda,36\n"))
        .hasMessageContainingAll("no known format", "OTLP", "roctracer", "rocprof", "strace");
    assertThatThrownBy(() -> Reading.of("")).hasMessageContaining("no GPU work");
    assertThatThrownBy(() -> Reading.of("x".repeat(Lines.MAX_LENGTH + 1)))
        .hasMessageContaining("line 1 is longer than the limit of 16 MiB");
    assertThatThrownBy(() -> Reading.of(Logs.of(folder))).hasMessageContaining("is a folder");
    assertThatThrownBy(() -> Reading.of(Logs.of(folder.resolve("absent"))))
        .hasMessageContaining("absent: no such file");
  }

  @Test
  void aSinksFailureStopsTheReading() throws IOException {
    Path log = Files.writeString(folder.resolve("log"), launches(10_000));
    IOException full = new IOException("disk full");
    EventSink sink =
        event -> {
          throw full;
        };

    assertThatThrownBy(() -> Logs.of(log).readInto(sink, ReadListener.SILENT)).isSameAs(full);
  }

  @Test
  void anEmptyFileAmongOthersIsOnlyNoted() throws IOException {
    assertThat(Reading.of("", Fixtures.KFD).allNotes()).contains("is empty");
  }

  private static String launches(int count) {
    StringBuilder text = new StringBuilder();
    for (long id = 1; id <= count; id++) {
      text.append(stamps(id * 100) + " 1:1 hipLaunchKernel(stream=0) :" + id + "\n");
    }
    return text.toString();
  }

  private static String stamps(long offset) {
    return (2_000_000_000L + offset) + ":" + (2_000_000_050L + offset);
  }

  private static byte[] gzip(byte[] bytes) throws IOException {
    ByteArrayOutputStream archive = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(archive)) {
      out.write(bytes);
    }
    return archive.toByteArray();
  }
}
