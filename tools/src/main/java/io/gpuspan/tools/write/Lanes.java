package io.gpuspan.tools.write;

import io.gpuspan.model.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Spreads one track's events over lanes: Perfetto drops a slice that overlaps without nesting. */
final class Lanes {
  private static final int MAX_LANES = 64;
  private static final int REMEMBERED = 4096;

  /** For each lane, the start and end of its latest slices. */
  private final List<TreeMap<Long, Long>> lanes = new ArrayList<>();

  /** Returns the first lane, counting from 0, that is free for the whole event. */
  int place(Event event) {
    int lane = 0;
    while (lane < lanes.size() && lane < MAX_LANES - 1 && !free(lanes.get(lane), event)) {
      lane++;
    }
    if (lane == lanes.size()) {
      lanes.add(new TreeMap<>());
    }
    TreeMap<Long, Long> slices = lanes.get(lane);
    slices.merge(event.startNs(), event.endNs(), Math::max);
    if (slices.size() > REMEMBERED) {
      slices.pollFirstEntry();
    }
    return lane;
  }

  private static boolean free(NavigableMap<Long, Long> slices, Event event) {
    Map.Entry<Long, Long> before = slices.lowerEntry(event.endNs());
    return before == null || before.getValue() <= event.startNs();
  }
}
