package io.gpuspan.exporter.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuspan.exporter.batch.MadeUpSource;
import io.gpuspan.model.Layer;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.model.profile.Work;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class IntervalReaderTest {
  private final MadeUpTables tables = new MadeUpTables();
  private final IntervalReader reader =
      new IntervalReader(new MadeUpSource(), tables, Set.of(Layer.values()));

  @Test
  void whatWasTakenBeforeTheHeapRanOutGoesIntoTheNextInterval() {
    tables.commands = 5;
    tables.isHeapFull = true;
    assertThatThrownBy(this::commandsRead).isInstanceOf(OutOfMemoryError.class);

    tables.commands = 2;
    tables.isHeapFull = false;
    assertThat(commandsRead()).isEqualTo(7);
    assertThat(commandsRead()).isZero();
  }

  @Test
  void twoReadingsMakeOneIntervalWithTheSumsTheGreatestAndTheMean() {
    tables.commands = 3;
    tables.ns = 100;
    Reading first = reader.take(10, 20, 1000);
    tables.commands = 1;
    tables.ns = 500;

    Interval both = reader.name(first.plus(reader.take(20, 35, 1000)), Map.of());

    assertThat(List.of(both.startNs(), both.endNs())).containsExactly(1010L, 1035L);
    assertThat(both.work()).map(Work::count).containsExactly(4L);
    assertThat(both.work()).map(Work::time).containsExactly(new Work.Time(800, 0, 0, 500, 200));
    assertThat(reader.work(first)).map(Work::count).containsExactly(3L);
  }

  private long commandsRead() {
    return reader.work(reader.take(0, 1, 0)).stream().mapToLong(Work::count).sum();
  }
}
