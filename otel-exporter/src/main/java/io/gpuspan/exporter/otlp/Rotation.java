package io.gpuspan.exporter.otlp;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * How large a file may grow, and how many are kept, counting the one that is being written. The
 * older ones are PATH.1, PATH.2 and so on.
 */
public record Rotation(long bytes, int files) {
  /** Returns what all the files of that path may take. */
  long mostBytes(Path path) {
    return appliesTo(path) ? bytes * files : Long.MAX_VALUE;
  }

  /** Returns what they take now. */
  long takenBytes(Path path) {
    long taken = path.toFile().length();
    for (int age = 1; isLimited() && age < files; age++) {
      long older = aged(path, age).toFile().length();
      if (older == 0) {
        break;
      }
      taken += older;
    }
    return taken;
  }

  /**
   * Whether the line belongs in a new file. One that fits in none gets a file to itself. A file
   * that outgrows the volume's spare room ends early, so that to {@link #free} some never costs
   * all.
   */
  boolean isDue(long fileBytes, int lineBytes, long spareBytes) {
    boolean endsEarly =
        isLimited() && files > 1 && lineBytes <= spareBytes && spareBytes < fileBytes;
    return fileBytes > 0 && (lineBytes > bytes - fileBytes || endsEarly);
  }

  /**
   * Deletes the oldest files until so much is freed. Returns false, having deleted nothing, if all
   * of them would not be enough or if they do not rotate.
   */
  boolean free(Path path, long wantedBytes) throws IOException {
    if (!appliesTo(path)) {
      return false;
    }
    int kept = files;
    for (long freed = 0; freed < wantedBytes; freed += aged(path, kept).toFile().length()) {
      if (--kept < 0) {
        return false;
      }
    }
    for (int age = kept; age < files; age++) {
      Files.deleteIfExists(aged(path, age));
    }
    return true;
  }

  /** Frees the path, at the cost of the oldest file. */
  void shift(Path path) throws IOException {
    if (files == 1) {
      Files.deleteIfExists(path);
    }
    for (int age = files - 1; age > 0; age--) {
      Path newer = aged(path, age - 1);
      if (Files.exists(newer)) {
        Files.move(newer, aged(path, age), ATOMIC_MOVE);
      }
    }
  }

  private boolean appliesTo(Path path) {
    return isLimited() && Files.isRegularFile(path, NOFOLLOW_LINKS);
  }

  private boolean isLimited() {
    return bytes != Long.MAX_VALUE;
  }

  private static Path aged(Path path, int age) {
    return age == 0 ? path : Path.of(path + "." + age);
  }
}
