package io.gpuspan.hooks.flight;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuspan.hooks.flight.FlightFile.Section;
import io.gpuspan.model.CallSite;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A flight recorder's names: of functions, kernels, lines and threads. Null is an unknown one. */
final class FlightTexts {
  private static final int HEAD_BYTES = 16;
  private static final int MAX_BYTES = 2048;
  private static final int MAX_THREAD_NAME = 120;

  private final FlightFile file;
  private final ByteBuffer bytes;
  private final Map<Integer, Integer> offsets = new HashMap<>();
  private final Map<Integer, List<String>> decoded = new HashMap<>();
  private int wordsIndexed;

  FlightTexts(FlightFile file, ByteBuffer bytes) {
    this.file = file;
    this.bytes = bytes;
  }

  @Nullable String text(int id) {
    return field(id, 0);
  }

  @Nullable String field(int id, int index) {
    List<String> fields = fields(id);
    return index < fields.size() && !fields.get(index).isEmpty() ? fields.get(index) : null;
  }

  @Nullable CallSite site(int id) {
    return CallSite.ofFields(fields(id));
  }

  List<String> fields(int id) {
    if (id != 0 && !decoded.containsKey(id)) {
      indexNewTexts();
      Integer at = offsets.get(id);
      String text = at == null ? null : string(at + HEAD_BYTES, bytes.getInt(at + 4), MAX_BYTES);
      if (text != null) {
        decoded.put(id, List.of(text.split("\0", -1)));
      }
    }
    return decoded.getOrDefault(id, List.of());
  }

  /** After a damaged text it goes word by word, until a check holds again. */
  private void indexNewTexts() {
    for (int words = file.count(Section.TEXTS); wordsIndexed + HEAD_BYTES / 8 <= words; ) {
      int at = file.offset(Section.TEXTS, wordsIndexed);
      int length = bytes.getInt(at + 4);
      int size = (HEAD_BYTES + length + 7) / 8;
      if (length >= 0 && length <= MAX_BYTES && wordsIndexed + size <= words && holds(at, length)) {
        offsets.put(bytes.getInt(at), at);
        wordsIndexed += size;
      } else {
        wordsIndexed++;
      }
    }
  }

  /** Reads a {@code gs_text} that has so much room, and may be written over at any moment. */
  @Nullable String whole(int at, int room) {
    int length = bytes.getInt(at + 4);
    long check = bytes.getLong(at + 8);
    String text = string(at + HEAD_BYTES, length, room - HEAD_BYTES);
    VarHandle.loadLoadFence();
    return text != null && holds(at, length) && bytes.getLong(at + 8) == check ? text : null;
  }

  private boolean holds(int at, int length) {
    return hash(hash(0xcbf29ce484222325L, at, 8), at + HEAD_BYTES, length) == bytes.getLong(at + 8);
  }

  /** FNV-1a. */
  private long hash(long start, int at, int length) {
    long hash = start;
    for (int i = 0; i < length; i++) {
      hash = (hash ^ (bytes.get(at + i) & 0xff)) * 0x100000001b3L;
    }
    return hash;
  }

  @Nullable String threadName(int handle) {
    int index = handle & (Section.THREADS.capacity - 1);
    if (handle == 0 || index >= file.count(Section.THREADS)) {
      return null;
    }
    int at = file.offset(Section.THREADS, index);
    boolean wasThere = bytes.getInt(at) == handle;
    VarHandle.loadLoadFence();
    String name = wasThere ? threadNameAt(at) : null;
    VarHandle.loadLoadFence();
    return bytes.getInt(at) == handle ? name : null;
  }

  /** Reads a {@code gs_thread_name}. */
  @Nullable String threadNameAt(int at) {
    return string(at + 8, bytes.getInt(at + 4), MAX_THREAD_NAME);
  }

  @Nullable String string(int at, int length, int most) {
    if (length <= 0 || length > most || length > bytes.limit() - at) {
      return null;
    }
    byte[] text = new byte[length];
    bytes.get(at, text);
    return new String(text, UTF_8);
  }
}
