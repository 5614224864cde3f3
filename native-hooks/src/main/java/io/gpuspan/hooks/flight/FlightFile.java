package io.gpuspan.hooks.flight;

import io.gpuspan.hooks.record.Record;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.CallSite;
import io.gpuspan.model.Keys;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a flight recorder, as flight/format.h lays them out. They may be cut off, damaged or
 * still being written: an item that is not whole is left out. One thread uses an instance.
 */
public final class FlightFile {
  public static final int VERSION = 3;
  public static final String MAGIC = "GPUSPAN\0";
  public static final int HEADER_BYTES = 192;

  /** In the order of {@code gs_section}, each with the size of its items and the most of them. */
  enum Section {
    TEXTS(8, 1 << 17),
    THREADS(128, 2048),
    DEVICES(32, 256),
    QUEUES(64, 1024),
    OWNERS(384, 1024),
    COMMANDS(128, 4096),
    FAILURES(1152, 16),
    CALLS(128, 142_592);

    final int itemBytes;
    final int capacity;

    Section(int itemBytes, int capacity) {
      this.itemBytes = itemBytes;
      this.capacity = capacity;
    }
  }

  /** A failed call, and the attribute that explains it. */
  public record Failure(FlightEntry call, String attribute, String explanation) {}

  /** What a look at a thread's stack showed of its call in progress. */
  public record Sighting(String threadName, @Nullable CallSite site) {}

  /** The kernels that were launched in the last few seconds before the process was last seen. */
  public record RecentWork(long ns, long launches) {}

  /** The year 2200. */
  private static final long LATEST_NS = 7_258_118_400_000_000_000L;

  /** Ten years. */
  private static final long MAX_NS = 315_360_000_000_000_000L;

  private static final int SECTIONS_AT = 64;
  private static final int UNTRACED_AT = 152;
  private static final int PAUSED_AT = 160;
  private static final int COMPILED_AT = 168;
  private static final int JAVA_RAN_AT = 176;
  private static final int HOLDS_AT = 184;
  private static final int RECENT_WORK_AT = HEADER_BYTES + 8;
  private static final int OVERVIEW_TEXTS_AT = HEADER_BYTES + 64;
  private static final int OVERVIEW_TEXT_BYTES = 2048;
  private static final long JVM_PAUSE_NS = 1_000_000_000;
  private static final List<String> UNTRACED = List.of("Vulkan", "OpenGL", "Level Zero");
  private static final int MAX_FAILURE_TEXT = 1016;

  private final ByteBuffer bytes;
  final FlightTexts texts;
  private final Map<Long, Sighting> sightings = new HashMap<>();
  private boolean isOwn;

  /** Takes bytes that begin with {@link #MAGIC}. */
  public FlightFile(ByteBuffer contents) throws IOException {
    bytes = contents.duplicate().order(ByteOrder.LITTLE_ENDIAN);
    if (bytes.limit() < HEADER_BYTES) {
      throw new IOException("the flight recorder is cut off within its header");
    }
    if (bytes.getInt(8) < 1 || bytes.getInt(8) > VERSION) {
      throw new IOException(
          "the flight recorder is damaged, or of a version ("
              + Integer.toUnsignedString(bytes.getInt(8))
              + ") that needs a newer gpuspan");
    }
    if (!isTime(started())
        || !isTime(seenAt())
        || wallOffset() < -seenAt()
        || wallOffset() > LATEST_NS) {
      throw new IOException("the flight recorder's header is damaged");
    }
    texts = new FlightTexts(this, bytes);
  }

  /** Returns a reader of this process's own, or null if it has none. */
  public static @Nullable FlightFile of(RecordSource source) {
    source.tick();
    ByteBuffer memory = source.flightMemory();
    try {
      FlightFile file = memory == null ? null : new FlightFile(memory);
      if (file != null) {
        file.isOwn = true;
      }
      return file;
    } catch (IOException overwritten) {
      return null;
    }
  }

  int version() {
    return bytes.getInt(8);
  }

  public long pid() {
    return Integer.toUnsignedLong(bytes.getInt(12));
  }

  public boolean isCutOff() {
    return bytes.limit() < bytes.getLong(16);
  }

  /** Like all times here, it is on the records' clock. */
  public long started() {
    return bytes.getLong(24);
  }

  /** Returns when the process last said that it was alive, which it does a few times a second. */
  public long seenAt() {
    return bytes.getLong(32);
  }

  /** Returns what to add to a time to have nanoseconds since 1970. */
  public long wallOffset() {
    return bytes.getLong(40);
  }

  /** Returns the {@code stall} option, or 0 for off. */
  public long stallNs() {
    return bytes.getLong(48);
  }

  /**
   * Returns how long ago work must have last moved to be stalled, or 0 for never. Time in which the
   * process did not run does not count, and it is not known to have run since it was last seen.
   */
  public long limitNs(long now) {
    long unseen = Math.max(0, now - seenAt());
    VarHandle.loadLoadFence();
    return stallNs() <= 0 ? 0 : Math.min(stallNs(), MAX_NS) + timeAt(PAUSED_AT) + unseen;
  }

  /** Whether the agent's watch has begun, after which the process is seen whenever it runs. */
  public boolean isWatched() {
    return timeAt(JAVA_RAN_AT) > started();
  }

  LifeSigns lifeSigns(long now) {
    long backlogAt = 0;
    for (int number = 1, count = count(Section.QUEUES); number <= count; number++) {
      backlogAt = Math.max(backlogAt, backlogAt(number));
    }
    boolean javaHasRun = !isOwn || now - timeAt(JAVA_RAN_AT) <= JVM_PAUSE_NS;
    return new LifeSigns(limitNs(now), timeAt(COMPILED_AT), backlogAt, javaHasRun);
  }

  /** Returns when a queue last finished a command that had taken long, or 0. */
  long backlogAt(int queue) {
    return queue > count(Section.QUEUES) ? 0 : timeAt(offset(Section.QUEUES, queue - 1) + 56);
  }

  List<Hold> holds() {
    List<Hold> holds = new ArrayList<>();
    long at = Integer.toUnsignedLong(bytes.getInt(HOLDS_AT));
    int left = Math.min(bytes.getInt(HOLDS_AT + 4), Hold.CAPACITY);
    for (; left > 0 && at + Hold.BYTES <= bytes.limit(); left--, at += Hold.BYTES) {
      Hold hold = bytes.getLong((int) at) == 0 ? null : Hold.read(this, (int) at);
      if (hold != null) {
        holds.add(hold);
      }
    }
    return holds;
  }

  /** Returns 0 for what is damaged, which is also what version 1 has in the newer fields. */
  private long timeAt(int at) {
    long time = bytes.getLong(at);
    return isTime(time) ? time : 0;
  }

  public boolean hasExited() {
    return bytes.getInt(60) != 0;
  }

  /** Returns the APIs that the process has loaded, and whose work is not traced. */
  public List<String> untracedApis() {
    long bits = bytes.getLong(UNTRACED_AT);
    if (bits == 0) {
      return List.of(); // the watch must make no garbage
    }
    List<String> apis = new ArrayList<>();
    for (int i = 0; i < UNTRACED.size(); i++) {
      if ((bits >>> i & 1) != 0) {
        apis.add(UNTRACED.get(i));
      }
    }
    return apis;
  }

  /** Returns the process's {@code service.name} and the like. */
  public Attributes resource() {
    Attributes.Builder resource = Attributes.builder();
    for (String field : texts.fields(bytes.getInt(56))) {
      int equals = field.indexOf('=');
      if (equals > 0) {
        resource.put(
            AttributeKey.stringKey(field.substring(0, equals)), field.substring(equals + 1));
      }
    }
    return resource.put(Keys.PROCESS_ID, pid()).build();
  }

  private boolean hasOverview() {
    return version() >= 3 && bytes.limit() >= OVERVIEW_TEXTS_AT + 2 * OVERVIEW_TEXT_BYTES;
  }

  /** Returns null if the file does not say. */
  public @Nullable RecentWork recentWork() {
    if (!hasOverview()) {
      return null;
    }
    RecentWork work = new RecentWork(timeAt(RECENT_WORK_AT), bytes.getLong(RECENT_WORK_AT + 8));
    return work.ns > 0 && work.launches >= 0 ? work : null;
  }

  /** Returns null if the file does not say. */
  public @Nullable Overview overview() {
    if (!hasOverview()) {
      return null;
    }
    int first = OVERVIEW_TEXTS_AT;
    int second = first + OVERVIEW_TEXT_BYTES;
    boolean firstIsNewer = bytes.getInt(first) - bytes.getInt(second) > 0;
    String text = texts.whole(firstIsNewer ? first : second, OVERVIEW_TEXT_BYTES);
    text = text != null ? text : texts.whole(firstIsNewer ? second : first, OVERVIEW_TEXT_BYTES);
    return text == null ? null : Overview.parse(text);
  }

  /** Returns the calls that the history holds, ended or not, in no order. */
  public List<FlightEntry> calls() {
    return entries(Section.CALLS, false);
  }

  /** By the id of the call. They stand in for what its entry lacks, and are not in the file. */
  public Map<Long, Sighting> sightings() {
    return sightings;
  }

  List<FlightEntry> callsInProgress() {
    return entries(Section.CALLS, true);
  }

  List<FlightEntry> commands() {
    return entries(Section.COMMANDS, false);
  }

  private List<FlightEntry> entries(Section section, boolean onlyInProgress) {
    List<FlightEntry> entries = new ArrayList<>();
    for (int index = 0, count = count(section); index < count; index++) {
      int at = offset(section, index);
      if (bytes.getLong(at) != 0 && !(onlyInProgress && bytes.getLong(at + FlightEntry.END) != 0)) {
        FlightEntry entry = FlightEntry.read(this, at, index);
        if (entry != null && !(onlyInProgress && entry.hasEnded())) {
          entries.add(entry);
          FlightEntry java = section == Section.CALLS ? entry.javaParent(this, at) : null;
          if (java != null) {
            entries.add(java);
          }
        }
      }
    }
    return entries;
  }

  /**
   * Returns a sum over the calls in progress and the commands that began by a time, which changes
   * when they do. It is 0 if there are none, and makes no garbage.
   */
  public long workSince(long time) {
    return sumOfIds(Section.COMMANDS, time) + 31 * sumOfIds(Section.CALLS, time);
  }

  private long sumOfIds(Section section, long time) {
    long sum = 0;
    int at = offset(section, 0);
    for (int left = count(section); left > 0; left--, at += section.itemBytes) {
      if ((section == Section.COMMANDS || bytes.getLong(at + FlightEntry.END) == 0)
          && bytes.getLong(at + FlightEntry.START) <= time) {
        sum += bytes.getLong(at);
      }
    }
    return sum;
  }

  /** Returns, for each of these calls that has any, when the latest call inside it ended. */
  Map<Long, Long> latestEndsInside(Set<Long> calls) {
    Map<Long, Long> latest = new HashMap<>();
    int at = offset(Section.CALLS, 0);
    for (int left = calls.isEmpty() ? 0 : count(Section.CALLS); left > 0; left--) {
      long parent = bytes.getLong(at + FlightEntry.PARENT);
      if (parent != 0 && bytes.getLong(at) != 0 && calls.contains(parent)) {
        latest.put(
            parent, Math.max(latest.getOrDefault(parent, 0L), bytes.getLong(at + FlightEntry.END)));
      }
      at += Section.CALLS.itemBytes;
    }
    return latest;
  }

  public List<Failure> failures() {
    List<Failure> failures = new ArrayList<>();
    for (FlightEntry call : entries(Section.FAILURES, false)) {
      int at = offset(Section.FAILURES, call.index()) + Section.CALLS.itemBytes;
      String attribute = texts.text(bytes.getInt(at));
      String explanation = texts.string(at + 8, bytes.getInt(at + 4), MAX_FAILURE_TEXT);
      if (attribute != null && explanation != null) {
        failures.add(new Failure(call, attribute, explanation));
      }
    }
    return failures;
  }

  public List<Device> devices() {
    List<Device> devices = new ArrayList<>();
    for (int number = 1; number <= count(Section.DEVICES); number++) {
      Device device = device(number);
      if (device != null) {
        devices.add(device);
      }
    }
    return devices;
  }

  @Nullable Device device(int number) {
    long[] words = words(Section.DEVICES, number);
    return words == null ? null : Device.of(number, words, texts);
  }

  @Nullable Device deviceOfQueue(int number) {
    long[] words = words(Section.QUEUES, number);
    return words == null ? null : device((int) words[1] >>> 16);
  }

  /** Returns every line that has held memory or objects, those that hold most first. */
  public List<Owner> owners(boolean hasEnded) {
    List<Owner> owners = owners(hasEnded, true);
    owners.sort(
        Comparator.comparingLong(Owner::bytes)
            .thenComparing(Owner::objects)
            .thenComparing(Owner::peakBytes)
            .reversed());
    return owners;
  }

  /** Returns, in no order, those that have a finding, are growing or are suspect. */
  public List<Owner> remarkableOwners(boolean hasEnded) {
    return owners(hasEnded, false);
  }

  private List<Owner> owners(boolean hasEnded, boolean all) {
    List<Owner> owners = owners(hasEnded, all, false);
    for (Owner owner : owners) {
      if (owner.type().equals(Owner.LIBRARY_MEMORY)
          && (owner.finding() != null || owner.isGrowing())) {
        return owners(hasEnded, all, true);
      }
    }
    return owners;
  }

  private List<Owner> owners(boolean hasEnded, boolean all, boolean blamesLibrary) {
    List<Owner> owners = new ArrayList<>();
    long[] counters = words(128, 2);
    Growth.Moment now = new Growth.Moment(counters[0], counters[0] + counters[1], seenAt());
    for (int index = 0, count = count(Section.OWNERS); index < count; index++) {
      Owner owner = Owner.read(this, index, now, hasEnded, all, blamesLibrary);
      if (owner != null) {
        owners.add(owner);
      }
    }
    return owners;
  }

  /** Returns how many items of a section are in use and are all there. */
  @SuppressWarnings("EnumOrdinal") // format.h has them in the same order
  int count(Section section) {
    long offset = Integer.toUnsignedLong(offset(section, 0));
    long used = Integer.toUnsignedLong(bytes.getInt(SECTIONS_AT + 8 * section.ordinal() + 4));
    VarHandle.loadLoadFence(); // the items were written before their count
    long room = Math.max(0, bytes.limit() - offset) / section.itemBytes;
    return (int) Math.min(Math.min(used, room), section.capacity);
  }

  @SuppressWarnings("EnumOrdinal")
  int offset(Section section, int index) {
    return bytes.getInt(SECTIONS_AT + 8 * section.ordinal()) + index * section.itemBytes;
  }

  /** Returns the words of an item that is numbered from 1, or null if there is none. */
  long @Nullable [] words(Section section, int number) {
    return number < 1 || number > count(section)
        ? null
        : words(offset(section, number - 1), section.itemBytes / 8);
  }

  /** Reads in order, which is what lets a reader see that an entry changed meanwhile. */
  long[] words(int at, int count) {
    long[] words = new long[count];
    for (int i = 0; i < count; i++) {
      words[i] = bytes.getLong(at + 8 * i);
      VarHandle.loadLoadFence();
    }
    return words;
  }

  /** Whether a time can be one on the records' clock. Any other is damage, and could overflow. */
  static boolean isTime(long ns) {
    return ns >= 0 && ns <= MAX_NS;
  }

  /** The counterpart of {@code gs_check_of}. */
  static boolean isSealed(long[] words, int count) {
    long sum = words[count - 1] & 0xffffffffL;
    for (int i = 0; i < count - 1; i++) {
      sum += words[i];
    }
    return (((sum + 1) * 0x9e3779b97f4a7c15L) >>> 32) == (words[count - 1] >>> 32);
  }

  /** Returns the value of {@code gpu.api}, or null. */
  static @Nullable String api(long number) {
    return number > 0 && number < Record.APIS.size() ? Record.APIS.get((int) number) : null;
  }
}
