package io.gpuspan.agent.instrument;

import io.gpuspan.model.api.GpuApi;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * Searches the texts in a class file's constant pool. Every class that the application loads comes
 * through here, so this decodes next to nothing and needs no bytecode library.
 */
public final class ConstantPool {
  private static final int UTF8 = 1;
  private static final int LONG = 5;
  private static final int DOUBLE = 6;
  private static final int ENOUGH_FOR_A_PREFIX = 16;

  /** The length of a constant, by its tag (JVMS 4.4). Texts vary; the other zeros are unused. */
  private static final byte[] LENGTHS = {
    0, 0, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3
  };

  private final byte[] file;

  ConstantPool(byte[] file) {
    this.file = file;
  }

  /** Whether a name, descriptor or string ends with this text. */
  public boolean mentions(String suffix) {
    return search(false, new byte[][] {suffix.getBytes(StandardCharsets.UTF_8)});
  }

  boolean mentionsGpuFunction() {
    return mentionsGpuFunctionOr(new byte[0][]);
  }

  boolean mentionsGpuFunctionOr(byte[][] suffixes) {
    return search(true, suffixes);
  }

  /** Returns the names of the superclass and of the interfaces, which follow the pool. */
  List<String> supertypes() {
    int[] starts = new int[shortAt(8)];
    int at = 10;
    for (int index = 1; index < starts.length; index++) {
      int tag = file[at];
      starts[index] = at + 1;
      at += tag == UTF8 ? 3 + shortAt(at + 1) : LENGTHS[tag];
      index += tag == LONG || tag == DOUBLE ? 1 : 0;
    }
    List<String> names = new ArrayList<>();
    for (int i = 0; i <= shortAt(at + 6); i++) {
      int type = shortAt(i == 0 ? at + 4 : at + 6 + 2 * i);
      if (type != 0) { // a module has no superclass
        int text = starts[shortAt(starts[type])];
        names.add(new String(file, text + 2, shortAt(text), StandardCharsets.UTF_8));
      }
    }
    return names;
  }

  private boolean search(boolean functions, byte[][] suffixes) {
    int at = 10;
    for (int left = shortAt(8) - 1; left > 0; left--) {
      int tag = file[at];
      if (tag == UTF8) {
        int start = at + 3;
        at = start + shortAt(at + 1);
        if (functions && isGpuFunction(start, at)) {
          return true;
        }
        for (byte[] suffix : suffixes) {
          if (endsWith(start, at, suffix)) {
            return true;
          }
        }
      } else {
        at += LENGTHS[tag];
        left -= tag == LONG || tag == DOUBLE ? 1 : 0;
      }
    }
    return false;
  }

  /** It also passes LWJGL's {@code nclFinish}. */
  private boolean isGpuFunction(int start, int end) {
    int from = start < end && file[start] == 'n' ? start + 1 : start;
    if (from == end || !GpuApi.isInitial(file[from])) {
      return false;
    }
    int length = Math.min(end - from, ENOUGH_FOR_A_PREFIX);
    return GpuApi.of(new String(file, from, length, StandardCharsets.ISO_8859_1)) != null;
  }

  private boolean endsWith(int start, int end, byte[] suffix) {
    int matched = 0;
    while (matched < suffix.length
        && end - matched > start
        && file[end - matched - 1] == suffix[suffix.length - matched - 1]) {
      matched++;
    }
    return matched == suffix.length;
  }

  private int shortAt(int at) {
    return (file[at] & 0xff) << 8 | (file[at + 1] & 0xff);
  }
}
