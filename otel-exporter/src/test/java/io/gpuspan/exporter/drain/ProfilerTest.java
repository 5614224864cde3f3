package io.gpuspan.exporter.drain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.exporter.batch.MadeUpSource;
import io.gpuspan.exporter.batch.WallClock;
import io.gpuspan.exporter.metrics.RequesterTotals;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.otlp.Destination;
import io.gpuspan.exporter.otlp.LineFile;
import io.gpuspan.exporter.profile.GapWatch;
import io.gpuspan.exporter.profile.IntervalReader;
import io.gpuspan.exporter.profile.MadeUpTables;
import io.gpuspan.exporter.queues.ProfileQueue;
import io.gpuspan.hooks.record.Accounts;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Layer;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ProfilerTest {
  private static final class Disk extends OutputStream {
    final List<String> lines = new ArrayList<>();
    boolean isFull;

    @Override
    public void write(int value) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      if (isFull) {
        throw new IOException("No space left on device");
      }
      lines.add(new String(bytes, offset, length, UTF_8));
    }
  }

  private final Disk disk = new Disk();
  private final MadeUpTables tables = new MadeUpTables();
  private final MadeUpSource source = new MadeUpSource();
  private final IntervalReader reader = new IntervalReader(source, tables, Set.of(Layer.values()));
  private final ProfileQueue file =
      new ProfileQueue(
          Destination.file(Destination.Signal.TRACES, new LineFile("disk", disk)),
          Attributes.empty(),
          reader,
          new SpanLedger(),
          null);
  private long now;

  @AfterEach
  void wantAccountsAgain() {
    Accounts.areWanted = true;
  }

  private Profiler profiler(@Nullable RequesterTotals totals) {
    WallClock clock = new WallClock(() -> now);
    return new Profiler(tables, reader, new GapWatch(source, tables), clock, 1, totals);
  }

  private void writeAll() {
    while (file.step() == 0) {
      assertThat(disk.lines).hasSizeLessThan(10);
    }
  }

  @Test
  void aFullDiskHoldsUpNoIntervalAndTheFileGetsThemAddedUp() {
    Profiler profiler = profiler(new RequesterTotals());
    profiler.add(file);
    disk.isFull = true;
    for (int interval = 0; interval < 103; interval++) {
      tables.commands = 777;
      now += 1_000_000_000;
      profiler.step();
      writeAll();
      assertThat(tables.commands).as("what the metrics have not had").isZero();
    }
    disk.isFull = false;
    writeAll();

    assertThat(disk.lines).hasSize(4);
    assertThat(disk.lines.get(3)).containsPattern("\\D77700\\D");
  }

  @Test
  void scrapesSeeAllWorkAndEndNoInterval() {
    Profiler profiler = profiler(new RequesterTotals());
    profiler.add(file);
    for (int scrape = 0; scrape < 100; scrape++) {
      tables.commands = 777;
      now += 1_000_000;
      profiler.read();
      writeAll();
      assertThat(tables.commands).as("what the metrics have not had").isZero();
    }
    profiler.step();
    writeAll();

    assertThat(disk.lines).singleElement().asString().containsPattern("\\D77700\\D");
  }

  @Test
  void theCoreCountsOnlyWhileAFileIsThereAndTheFileGetsOnlyThat() {
    Profiler profiler = profiler(null);
    profiler.tend();
    assertThat(tables.isCounting || Accounts.areWanted).isFalse();

    tables.commands = 11_111;
    profiler.beginAnew();
    profiler.add(file);
    assertThat(tables.isCounting && Accounts.areWanted).isTrue();
    tables.commands = 22_222;
    profiler.remove(file);
    profiler.tend();
    writeAll();

    assertThat(tables.isCounting || Accounts.areWanted).isFalse();
    assertThat(disk.lines).singleElement().asString().containsPattern("\\D22222\\D");
  }
}
