package io.gpuspan.exporter.otlp;

import io.gpuspan.model.Units;
import java.io.File;
import java.io.IOException;

/**
 * The room on a volume that one writer leaves to others: a tenth of it, up to 1 GiB. Files that are
 * smaller than that leave only as much as they take, so a short run fits on a disk that is nearly
 * full. Spans leave half as much again, so that the profile and the metrics can go on, and count
 * the lost spans.
 */
public final class Reserve {
  private static final long MOST_BYTES = 1L << 30;

  /** Without a least part, each new file would take half of what the last one left. */
  private static final int LEAST_PART = 16;

  private final double times;
  private long bytes;
  private long freeBytes;
  private boolean isReached;

  private Reserve(double times) {
    this.times = times;
  }

  static Reserve forSpans() {
    return new Reserve(1.5);
  }

  static Reserve forTotals() {
    return new Reserve(1);
  }

  /**
   * Returns how much may still be written to the file, which is negative within the reserve. A pipe
   * or a device has no limit.
   *
   * @param takenBytes by the file and its older ones, with the line that is to be written
   * @param mostBytes what rotation lets them take. They need leave no more than that.
   */
  long spareBytes(File file, long takenBytes, long mostBytes) {
    bytes = (long) (times * (double) Math.min(mostBytes, of(file, takenBytes)));
    if (bytes == 0) {
      return Long.MAX_VALUE;
    }
    freeBytes = file.getUsableSpace();
    // Once stopped, it waits for some room, or it would stop and go with each block that is freed.
    isReached &= freeBytes < resumeAt();
    return freeBytes - (isReached ? resumeAt() : bytes);
  }

  /** Whether the last line was refused, and so would any other be. */
  boolean isReached() {
    return isReached;
  }

  /** Returns the failure of a line that the last {@link #spareBytes} had no room for. */
  IOException refuse() {
    isReached = freeBytes < resumeAt();
    return new IOException(
        "paused to leave "
            + Units.bytes(bytes)
            + " of its volume free, which is nearly full; free some space, or set file-size");
  }

  private long resumeAt() {
    return bytes + bytes / 8;
  }

  /** Returns the plain reserve of a file that takes so much, or 0 for a pipe or a device. */
  public static long of(File file, long takenBytes) {
    long whole = file.isFile() ? Math.min(file.getTotalSpace() / 10, MOST_BYTES) : 0;
    return Math.max(whole / LEAST_PART, Math.min(whole, takenBytes));
  }
}
