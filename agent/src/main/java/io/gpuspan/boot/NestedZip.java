package io.gpuspan.boot;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a zip file that is stored in the jar, without unpacking it. The JVM reads the whole
 * directory of an agent's jar at each start, so the thousands of library classes stay out of that.
 */
final class NestedZip {
  // The fixed parts of the directory's last record and of each entry's, and places within them.
  private static final int END_BYTES = 22;
  private static final int COUNT_AT = 10;
  private static final int SIZE_AT = 12;
  private static final int ENTRY_BYTES = 46;
  private static final int LENGTHS_AT = 28;
  private static final int OFFSET_AT = 42;

  private final ZipFile jar;
  private final ZipEntry stored;

  /** The hash of each name and, in the low half, its entry's offset. Sorted. */
  private final long[] index;

  NestedZip(ZipFile jar, String name) throws IOException {
    this.jar = jar;
    stored = jar.getEntry(name);
    ByteBuffer end = ByteBuffer.wrap(tail(END_BYTES)).order(LITTLE_ENDIAN);
    byte[] bytes = tail(end.getInt(SIZE_AT) + END_BYTES);
    ByteBuffer directory = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
    index = new long[end.getChar(COUNT_AT)];
    for (int i = 0, at = 0; i < index.length; i++) {
      int nameEnd = at + ENTRY_BYTES + directory.getChar(at + LENGTHS_AT);
      int hash = 0; // as String's, since the names are ASCII
      for (int letter = at + ENTRY_BYTES; letter < nameEnd; letter++) {
        hash = 31 * hash + bytes[letter];
      }
      index[i] = (long) hash << 32 | directory.getInt(at + OFFSET_AT);
      at =
          nameEnd + directory.getChar(at + LENGTHS_AT + 2) + directory.getChar(at + LENGTHS_AT + 4);
    }
    Arrays.sort(index);
  }

  @Nullable InputStream open(String name) throws IOException {
    int at = Arrays.binarySearch(index, (long) name.hashCode() << 32);
    for (at = at < 0 ? -at - 1 : at;
        at < index.length && index[at] >> 32 == name.hashCode();
        at++) {
      ZipInputStream in = new ZipInputStream(from(index[at] & 0xffffffffL));
      if (in.getNextEntry().getName().equals(name)) {
        return in;
      }
      in.close();
    }
    return null;
  }

  private byte[] tail(int length) throws IOException {
    try (InputStream in = from(stored.getSize() - length)) {
      byte[] bytes = new byte[length];
      new DataInputStream(in).readFully(bytes);
      return bytes;
    }
  }

  private InputStream from(long offset) throws IOException {
    InputStream in = jar.getInputStream(stored);
    in.skipNBytes(offset);
    return in;
  }
}
