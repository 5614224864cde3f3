package io.gpuspan.hooks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuspan.hooks.record.LongWork;
import io.gpuspan.hooks.record.MetricPoint;
import io.gpuspan.hooks.record.ProfileSource;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.RecordedBatch;
import io.gpuspan.hooks.record.Symbols;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.CallSite;
import io.gpuspan.model.Libraries;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Reads what the native library has recorded and counted. The methods are in jvm/source.c. */
final class NativeSource implements RecordSource {
  private record Text(int id, @Nullable String value) {}

  private record Frame(int symbol, @Nullable CallSite site) {}

  private record Device(int identity, Attributes attributes) {}

  private static final int CACHED_TEXTS = 1 << 10;

  static volatile Libraries libraries = new Libraries(Libraries.RUNTIMES);

  // Threads may race to fill these four: the entries are immutable and can be made again.
  private final @Nullable Text[] texts = new Text[CACHED_TEXTS];
  private final @Nullable Frame[] frames = new Frame[CACHED_TEXTS];
  private final @Nullable Device[] devices = new Device[CACHED_TEXTS];
  private final @Nullable Field[] fields = new Field[256];
  private final List<String> lossLabels = new ArrayList<>();

  private NativeSource() {}

  static RecordSource open() {
    NativeSource source = new NativeSource();
    for (byte[] label; (label = source.lossLabel(source.lossLabels.size())) != null; ) {
      source.lossLabels.add(new String(label, UTF_8));
    }
    source.watchPauses();
    return source;
  }

  @Override
  public native void timeOnlyWhatIsKept();

  @Override
  public native void collect();

  @Override
  public @Nullable RecordedBatch next(long overdue) {
    long[] words = nextWords(Math.max(0, overdue));
    return words == null ? null : new RecordedBatch(words);
  }

  @Override
  public native boolean windDown();

  @Override
  public native void collectLast();

  @Override
  public @Nullable RecordedBatch nextUnfinished() {
    long[] words = nextUnfinishedWords();
    return words == null ? null : new RecordedBatch(words);
  }

  @Override
  public native void excludeKernel(int kernel);

  @Override
  public native long spansLeftOut();

  @Override
  public void losses(ObjLongConsumer<String> totals) {
    for (int reason = 0; reason < lossLabels.size(); reason++) {
      totals.accept(lossLabels.get(reason), lossTotal(reason));
    }
  }

  @Override
  public List<MetricPoint> metrics() {
    return MetricPoint.parse(metricWords(), exponentialWords());
  }

  @Override
  public ProfileSource profile() {
    return new NativeProfile();
  }

  @Override
  public List<Pause> pausesWithin(long start, long end) {
    long[] times = pauses(start, end);
    List<Pause> found = new ArrayList<>();
    for (int at = 0; times != null && at < times.length; at += 2) {
      found.add(new Pause(times[at], times[at + 1]));
    }
    return found;
  }

  @Override
  public List<LongWork> longWorkWithin(long start, long end) {
    return LongWork.parse(longWork(start, end));
  }

  @Override
  public native ByteBuffer flightMemory();

  @Override
  public native void tick();

  @Override
  public native void keepStalled(boolean isCommand, int index, long call);

  @Override
  public @Nullable String text(int id) {
    if (id <= 0) {
      return (String) Symbols.value(id);
    }
    Text text = texts[id % CACHED_TEXTS];
    if (text == null || text.id != id) {
      byte[] bytes = name(id);
      text = new Text(id, bytes == null ? null : new String(bytes, UTF_8));
      texts[id % CACHED_TEXTS] = text;
    }
    return text.value;
  }

  @Override
  public Attributes device(int identity) {
    Device device = devices[identity % CACHED_TEXTS];
    if (device == null || device.identity != identity) {
      device = new Device(identity, RecordSource.super.device(identity));
      devices[identity % CACHED_TEXTS] = device;
    }
    return device.attributes;
  }

  @Override
  @SuppressWarnings("EnumOrdinal") // fields.h numbers them the same way
  public Field field(int key) {
    Field field = fields[key];
    if (field == null) {
      Field.Type type = Field.Type.values()[fieldType(key) - 1];
      field = new Field(new String(fieldAttribute(key), UTF_8), type);
      fields[key] = field;
    }
    return field;
  }

  @Override
  public @Nullable CallSite site(int symbol) {
    if (!Symbols.isFrame(symbol)) {
      return RecordSource.super.site(symbol);
    }
    Frame frame = frames[symbol & (CACHED_TEXTS - 1)];
    if (frame == null || frame.symbol != symbol) {
      String fields = new String(frame(symbol), UTF_8);
      frame = new Frame(symbol, CallSite.ofFields(List.of(fields.split("\0", -1))));
      frames[symbol & (CACHED_TEXTS - 1)] = frame;
    }
    return frame.site;
  }

  @Override
  public Libraries libraries() {
    return libraries;
  }

  @Override
  public native long osThreadOf(Thread thread);

  private native byte[] frame(int symbol);

  private native void watchPauses();

  private native long @Nullable [] nextWords(long overdue);

  private native long @Nullable [] nextUnfinishedWords();

  private native long[] metricWords();

  private native long @Nullable [] exponentialWords();

  private native long[] longWork(long start, long end);

  private native long @Nullable [] pauses(long start, long end);

  private native byte @Nullable [] name(int id);

  private native byte[] fieldAttribute(int key);

  private native int fieldType(int key);

  private native byte @Nullable [] lossLabel(int reason);

  private native long lossTotal(int reason);
}
