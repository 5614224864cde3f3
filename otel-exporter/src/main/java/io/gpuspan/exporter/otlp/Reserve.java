package io.gpuspan.exporter.otlp;

import io.gpuspan.model.Units;
import java.io.File;
import java.io.IOException;

/**
 * The room on a volume that one writer leaves to others: a tenth of it, up to 1 GiB. Spans leave
 * half as much again, so that the profile and the metrics can go on, and count the lost spans.
 */
public final class Reserve {
  private static final long MOST_BYTES = 1L << 30;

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
   * @param mostBytes what rotation lets the files take. They need leave no more than that.
   */
  long spareBytes(File file, long mostBytes) {
    long volumeBytes = file.isFile() ? file.getTotalSpace() : 0;
    if (volumeBytes == 0) {
      return Long.MAX_VALUE;
    }
    bytes = (long) (times * (double) Math.min(mostBytes, share(volumeBytes)));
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

  /** Returns the plain reserve of a volume of that size. */
  public static long share(long volumeBytes) {
    return Math.min(volumeBytes / 10, MOST_BYTES);
  }
}
