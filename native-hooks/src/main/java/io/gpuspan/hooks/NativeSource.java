package io.gpuspan.hooks;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.Symbols;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Reads the native rings through JNA. The functions are declared in lifecycle/collect.h. */
final class NativeSource implements RecordSource {
  private record Text(int id, @Nullable String value) {}

  private static final int BUFFER_WORDS = 1 << 13;
  private static final int CACHED_TEXTS = 1 << 12;

  private final LongBuffer buffer;
  private final long address;

  // Threads may race to fill these two: the entries are immutable and can be made again.
  private final @Nullable Text[] texts = new Text[CACHED_TEXTS];
  private final @Nullable Field[] fields = new Field[256];
  private final List<String> lossLabels = new ArrayList<>();

  private NativeSource() {
    address = Native.malloc(BUFFER_WORDS * 8L); // for the life of the process
    if (address == 0) {
      throw new OutOfMemoryError("no native memory for the drain buffer");
    }
    buffer = new Pointer(address).getByteBuffer(0, BUFFER_WORDS * 8L).asLongBuffer();
    for (String label; (label = gpuspan_loss_label(lossLabels.size())) != null; ) {
      lossLabels.add(label);
    }
  }

  static NativeSource open() {
    // The build renames the properties that this copy of JNA reads, so the application's own JNA
    // is unaffected. Without a library path, JNA would run ldconfig in a child process.
    System.setProperty("gpuspan.jna.tmpdir", NativeHooks.temporaryFolder());
    System.setProperty("gpuspan.jna.platform.library.path", "");
    try {
      Native.register(
          NativeSource.class,
          NativeLibrary.getInstance(
              NativeHooks.LIBRARY, Map.of(Library.OPTION_STRING_ENCODING, "UTF-8")));
    } finally {
      for (String name : System.getProperties().stringPropertyNames()) {
        if (name.startsWith("gpuspan.jna.") || name.startsWith("gpuspan.jnidispatch.")) {
          System.clearProperty(name);
        }
      }
    }
    return new NativeSource();
  }

  @Override
  public void poll(boolean last) {
    gpuspan_poll(last ? 1 : 0);
  }

  @Override
  public int drain(long[] words, long untilNanos) {
    int filled = gpuspan_drain(address, Math.min(words.length, BUFFER_WORDS), untilNanos);
    buffer.get(0, words, 0, filled);
    return filled;
  }

  @Override
  public boolean isBusy(long lane) {
    return gpuspan_busy(lane) != 0;
  }

  @Override
  public @Nullable String text(int id) {
    if (id <= 0) {
      return (String) Symbols.value(id);
    }
    Text text = texts[id % CACHED_TEXTS];
    if (text == null || text.id != id) {
      text = new Text(id, gpuspan_name(id));
      texts[id % CACHED_TEXTS] = text;
    }
    return text.value;
  }

  @Override
  @SuppressWarnings("EnumOrdinal") // fields.h numbers them the same way
  public Field field(int key) {
    Field field = fields[key];
    if (field == null) {
      Field.Type type = Field.Type.values()[gpuspan_field_type(key) - 1];
      field = new Field(gpuspan_field_attribute(key), type);
      fields[key] = field;
    }
    return field;
  }

  @Override
  public void losses(ObjLongConsumer<String> totals) {
    for (int reason = 0; reason < lossLabels.size(); reason++) {
      totals.accept(lossLabels.get(reason), gpuspan_loss_total(reason));
    }
  }

  private static native void gpuspan_poll(int last);

  private static native int gpuspan_drain(long out, int capacityWords, long until);

  private static native int gpuspan_busy(long lane);

  private static native @Nullable String gpuspan_name(int id);

  private static native String gpuspan_field_attribute(int key);

  private static native int gpuspan_field_type(int key);

  private static native @Nullable String gpuspan_loss_label(int reason);

  private static native long gpuspan_loss_total(int reason);
}
