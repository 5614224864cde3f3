package io.gpuspan.tools.read.timeline;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ThreadRelayTest {
  @Test
  void holdsOnlyTwoChunksOfLargeItemsAndKeepsTheirOrder() throws IOException {
    List<Integer> taken = new CopyOnWriteArrayList<>();
    try (ThreadRelay relay = new ThreadRelay()) {
      for (int item = 0; item < 50; item++) {
        int number = item;
        relay.add(() -> taken.add(number), ThreadRelay.CHUNK_BYTES / 4);
        assertThat(item - taken.size()).isLessThan(8);
      }
      relay.flush();
    }

    assertThat(taken).isEqualTo(IntStream.range(0, 50).boxed().toList());
  }
}
