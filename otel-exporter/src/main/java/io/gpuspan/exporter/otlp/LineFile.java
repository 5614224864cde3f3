package io.gpuspan.exporter.otlp;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A file that grows by whole lines. Each goes in with one write, so a killed process cuts off at
 * most the last, and processes that share the file do not mix theirs.
 */
public final class LineFile {
  private final File file;
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private @Nullable FileOutputStream out;

  public LineFile(Path path) {
    file = path.toFile();
  }

  /** Returns where to put the next line, with its line break, before {@link #commit}. */
  public OutputStream nextLine() {
    return line;
  }

  /** Appends the line. After a failure, such as a full disk, the next call tries again. */
  public void commit() throws IOException {
    try {
      FileOutputStream target = out == null ? open() : out;
      out = target;
      long length = file.length();
      try {
        line.writeTo(target);
      } catch (IOException e) {
        if (file.length() > length) {
          target.getChannel().truncate(length);
        }
        throw e;
      }
    } finally {
      line.reset();
    }
  }

  private FileOutputStream open() throws IOException {
    boolean cutOff = false;
    if (file.isFile() && file.length() > 0 && file.canRead()) {
      try (RandomAccessFile earlier = new RandomAccessFile(file, "r")) {
        earlier.seek(earlier.length() - 1);
        cutOff = earlier.read() != '\n';
      }
    }
    if (cutOff) {
      try (FileOutputStream ending = new FileOutputStream(file, true)) {
        ending.write('\n');
      }
    }
    return new FileOutputStream(file, true);
  }
}
