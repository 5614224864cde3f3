package io.gpuspan.hooks.record;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LongMapTest {
  @ParameterizedTest
  @ValueSource(ints = {5, 60, 3000})
  void behavesLikeAHashMap(int keys) {
    Random random = new Random(keys);
    LongMap<Integer> map = new LongMap<>();
    Map<Long, Integer> model = new HashMap<>();
    for (int step = 0; step < 30_000; step++) {
      long key = (long) (random.nextInt(keys) - 2) << (random.nextBoolean() ? 0 : 40);
      assertThat(map.get(key)).isEqualTo(model.get(key));
      if (random.nextBoolean()) {
        map.put(key, step);
        model.put(key, step);
      } else {
        map.remove(key);
        model.remove(key);
      }
    }
    assertThat(map.size()).isEqualTo(model.size());
    assertThat(map.values()).containsExactlyInAnyOrderElementsOf(model.values());
  }
}
