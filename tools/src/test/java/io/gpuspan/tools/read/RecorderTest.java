package io.gpuspan.tools.read;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuspan.model.Event;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.tools.read.input.UnusableLogException;
import io.gpuspan.tools.read.recorder.RecorderFile;
import io.gpuspan.tools.report.Reporter;
import io.gpuspan.tools.report.findings.Finding;
import io.gpuspan.tools.status.StatusText;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Reads a stored flight recorder, which must stay readable for good. It is of the demo {@code
 * Incidents leak full hang}, killed while it hung.
 */
class RecorderTest {
  private static byte[] gzipped;
  private static byte[] plain;

  /** The offsets of the words that are in use, where damage can matter. */
  private static int[] used;

  @TempDir Path folder;

  @BeforeAll
  static void load() throws IOException {
    try (InputStream in =
        RecorderTest.class.getResourceAsStream("/recorder/version-1.gpuspan.gz")) {
      gzipped = in.readAllBytes();
    }
    plain = new GZIPInputStream(new ByteArrayInputStream(gzipped)).readAllBytes();
    ByteBuffer words = ByteBuffer.wrap(plain);
    used =
        IntStream.range(0, plain.length / 8)
            .map(i -> 8 * i)
            .filter(at -> words.getLong(at) != 0)
            .toArray();
  }

  private static List<Finding> findings(Reading reading) throws IOException {
    Reporter reporter = new Reporter();
    for (Event event : reading.events) {
      reporter.accept(event);
    }
    return reporter.report().findings();
  }

  @Test
  void version1HoldsEachIncidentAndItsLine() throws IOException {
    Reading reading = Reading.of(plain);

    assertThat(reading.notes).isEmpty();
    assertThat(findings(reading))
        .map(finding -> finding.id() + " " + finding.site().function().replaceFirst(".*\\.", ""))
        .contains(
            "ended_in_flight hang",
            "stalled hang",
            "memory_leak leak",
            "allocation_failed runOutOfMemory");
    assertThat(findings(reading).stream().map(Finding::evidence).collect(joining("\n")))
        .contains("40.0 MiB in 40 allocations", "by thread preloader", "Queued behind it: tally");
    assertThat(reading.events)
        .filteredOn(span -> span.layer() == Layer.JAVA)
        .hasSizeGreaterThan(500);
    assertThat(Reading.of(gzipped).events).isEqualTo(reading.events);
  }

  @Test
  void version2HasAStatusWithoutWhatCameLater() throws IOException {
    Path file = folder.resolve("recorder");
    try (InputStream in = getClass().getResourceAsStream("/recorder/version-2.gpuspan.gz")) {
      Files.copy(new GZIPInputStream(in), file);
    }

    assertThat(StatusText.of(RecorderFile.at(file)))
        .contains("dead, last seen at", "spin at Incidents.java", "Live memory")
        .doesNotContain("Sampling", "Destination", "Rate");
    assertThat(findings(Reading.of(Logs.of(file))))
        .map(Finding::id)
        .contains("ended_in_flight", "memory_leak");
  }

  @Test
  void aLaterVersionIsRefusedByName() {
    byte[] later = plain.clone();
    later[8] = 4;

    assertThatThrownBy(() -> Reading.of(later))
        .isInstanceOf(UnusableLogException.class)
        .hasMessageContaining("version (4) that needs a newer gpuspan");
  }

  @Test
  void aFileThatIsCutOffGivesWhatCameBefore() throws IOException {
    Random random = new Random(1);
    for (int round = 0; round < 60; round++) {
      int length =
          round < 20 ? random.nextInt(260) : used[random.nextInt(used.length)] + random.nextInt(8);
      readEveryWay(Arrays.copyOf(plain, length));
    }
    readEveryWay(Arrays.copyOf(gzipped, gzipped.length / 2));

    Reading most = Reading.of(Arrays.copyOf(plain, used[used.length - 100]));
    assertThat(most.notes).singleElement().asString().contains("cut off");
    assertThat(findings(most)).map(Finding::id).contains("memory_leak", "ended_in_flight");
  }

  @Test
  void damageAnywhereLosesOnlyWhatItHits() throws IOException {
    Set<String> names = new HashSet<>();
    Reading.of(plain).events.forEach(span -> names.add(span.name()));
    Arrays.stream(Operation.values()).forEach(operation -> names.add(operation.label()));
    names.addAll(List.of("tally", "clEnqueueNDRangeKernel"));
    Random random = new Random(2);
    long spans = 0;
    for (int round = 0; round < 150; round++) {
      byte[] damaged = plain.clone();
      for (int hits = 1 + random.nextInt(30); hits > 0; hits--) {
        // The history is nearly all of the words, so two hits in three are aimed before it.
        int reach = new int[] {used.length, 1500, 400}[random.nextInt(3)];
        int at =
            round % 5 == 0 && hits == 1
                ? random.nextInt(192)
                : used[24 + random.nextInt(reach - 24)] + random.nextInt(8);
        Arrays.fill(
            damaged,
            at,
            at + 1 + random.nextInt(8) / 6 * 7,
            (byte) (random.nextBoolean() ? random.nextInt() : -1));
      }
      List<Event> events = readEveryWay(damaged);
      assertThat(events).allMatch(span -> span.durationNs() >= 0 && span.startNs() >= 0);
      assertThat(events.stream().filter(span -> span.layer() == Layer.API).map(Event::name))
          .isSubsetOf(names);
      spans += events.size();
    }
    assertThat(spans / 150).isGreaterThan(800);
  }

  /** Returns the spans. The only failure allowed is a refusal with a message. */
  private List<Event> readEveryWay(byte[] content) throws IOException {
    Path file = Files.write(folder.resolve("recorder"), content);
    try {
      RecorderFile recorder = RecorderFile.at(file);
      if (recorder != null) {
        assertThat(StatusText.of(recorder)).contains("Calls in progress");
      }
      Reading reading = Reading.of(Logs.of(file));
      findings(reading);
      return reading.events;
    } catch (UnusableLogException refused) {
      return List.of();
    } finally {
      Files.delete(file);
    }
  }
}
