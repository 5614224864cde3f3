package io.gpuspan.exporter.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuspan.exporter.batch.MadeUpSource;
import io.gpuspan.hooks.record.ProfileSource;
import io.gpuspan.model.Layer;
import io.gpuspan.model.profile.Work;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class IntervalReaderTest {
  /** Has one row of commands, and runs out of heap in the table that is read after that. */
  private static final class Tables implements ProfileSource {
    int commands;
    boolean isHeapFull;

    @Override
    @SuppressWarnings("EnumOrdinal")
    public int takeNext(int table, int after, double[] sums) {
      if (table == Table.CALL_ROWS.ordinal() && isHeapFull) {
        throw new OutOfMemoryError();
      }
      if (table != Table.COMMAND_ROWS.ordinal() || commands == 0) {
        return 0;
      }
      sums[0] = commands;
      commands = 0;
      return 1;
    }

    @Override
    public void readKey(int table, int row, int[] key) {}

    @Override
    public void stop() {}

    @Override
    public long began() {
      return 0;
    }

    @Override
    public void beginInterval() {}

    @Override
    public boolean findGap(long[] gap) {
      return false;
    }

    @Override
    public void noteSighting(long since, int line, boolean isBlocked) {}
  }

  private final Tables tables = new Tables();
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

  private long commandsRead() {
    return reader.read(0, 1, 0, Map.of()).work().stream().mapToLong(Work::count).sum();
  }
}
