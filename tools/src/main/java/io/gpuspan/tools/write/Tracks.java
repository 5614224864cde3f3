package io.gpuspan.tools.write;

import io.gpuspan.model.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Spreads events over tracks, since Perfetto drops a slice that overlaps without nesting. */
final class Tracks {
  private static final int MAX_TRACKS = 64;
  private static final int REMEMBERED = 4096;

  /** For each track, the start and end of its latest slices. */
  private final List<TreeMap<Long, Long>> tracks = new ArrayList<>();

  /** Returns the first track, counting from 0, that is free for the whole event. */
  int place(Event event) {
    int track = 0;
    while (track < tracks.size() && track < MAX_TRACKS - 1 && !free(tracks.get(track), event)) {
      track++;
    }
    if (track == tracks.size()) {
      tracks.add(new TreeMap<>());
    }
    TreeMap<Long, Long> slices = tracks.get(track);
    slices.merge(event.startNs(), event.endNs(), Math::max);
    if (slices.size() > REMEMBERED) {
      slices.pollFirstEntry();
    }
    return track;
  }

  private static boolean free(NavigableMap<Long, Long> slices, Event event) {
    Map.Entry<Long, Long> before = slices.lowerEntry(event.endNs());
    return before == null || before.getValue() <= event.startNs();
  }
}
