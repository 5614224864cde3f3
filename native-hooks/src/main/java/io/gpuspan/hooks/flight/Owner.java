package io.gpuspan.hooks.flight;

import io.gpuspan.hooks.flight.FlightFile.Section;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.CallSite;
import io.gpuspan.model.Keys;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one line of the application holds, of one type and on one device: a {@code gs_owner}.
 *
 * @param function what made the objects; null for the lines past the limit, which share an owner
 * @param thread the one that made the latest
 * @param growingSince when its present climb began, if that looks like a leak; else 0
 */
public record Owner(
    int index,
    @Nullable CallSite site,
    @Nullable String function,
    String api,
    String type,
    @Nullable Device device,
    long bytes,
    long objects,
    long peakBytes,
    long peakObjects,
    long made,
    long firstAt,
    long growingSince,
    long roseAt,
    @Nullable String thread,
    boolean hasSeveralThreads) {

  /** The values of {@code gpu.object.type}, in the order of {@code gs_object_type}. */
  static final List<String> TYPES =
      List.of("memory", "event", "kernel", "program", "queue", "stream");

  private static final int GROWTH_WORD = 9;
  private static final int THREAD_WORD = 24;

  /** Returns null if it is damaged, or is neither growing nor wanted. */
  static @Nullable Owner read(FlightFile file, int index, Growth.Moment now, boolean wanted) {
    int at = file.offset(Section.OWNERS, index);
    long[] words = file.words(at, THREAD_WORD + 1);
    String api = FlightFile.api(words[1] & 0xff);
    int type = (int) words[1] >>> 8 & 0xff;
    if (!FlightFile.isSealed(words, 2)
        || api == null
        || type >= TYPES.size()
        || !areCounts(words)) {
      return null;
    }
    Growth growth = Growth.of(words, GROWTH_WORD);
    boolean leaks = growth.isLeak(type == 0, words[3], now);
    if (!leaks && !wanted) {
      return null;
    }
    return new Owner(
        index,
        file.texts.site((int) words[0]),
        file.texts.text((int) (words[0] >>> 32)),
        api,
        TYPES.get(type),
        file.device((int) words[1] >>> 16),
        words[2],
        words[3],
        words[4],
        words[5],
        words[6],
        FlightFile.isTime(words[7]) ? words[7] : file.started(),
        leaks ? growth.since() : 0,
        growth.roseAt(),
        file.texts.threadNameAt(at + 8 * (THREAD_WORD + 1)),
        words[THREAD_WORD] >>> 32 != 0);
  }

  private static boolean areCounts(long[] words) {
    long all = 0;
    for (int i = 2; i < THREAD_WORD; i++) {
      all |= words[i];
    }
    return all >>> 60 == 0;
  }

  public boolean isMemory() {
    return type.equals("memory");
  }

  public boolean isGrowing() {
    return growingSince != 0;
  }

  /** Returns its bytes, or else its objects. */
  public long amount() {
    return isMemory() ? bytes : objects;
  }

  /** Returns what tells it from other owners in a metric. */
  public Attributes.Builder labels() {
    Attributes.Builder labels =
        Attributes.builder().put(Keys.API, api).put(Keys.OBJECT_TYPE, isMemory() ? null : type);
    if (device != null) {
      device.addTo(labels);
    }
    return site == null ? labels : site.addTo(labels);
  }
}
