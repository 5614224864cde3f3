package io.gpuspan.tools.read.recorder;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuspan.hooks.flight.FlightEntry;
import io.gpuspan.hooks.flight.FlightFile;
import io.gpuspan.tools.read.input.Lines;
import io.gpuspan.tools.read.input.UnusableLogException;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * A flight recorder, as another process sees it.
 *
 * @param isLive its process is still writing it
 * @param now the present on the file's clock, or else its process's last sign of life
 */
public record RecorderFile(String name, FlightFile file, boolean isLive, long now) {
  private static final byte[] MAGIC = FlightFile.MAGIC.getBytes(UTF_8);

  /** Far more than any recorder has. */
  private static final int MAX_BYTES = 64 << 20;

  /** A process that runs is seen four times in this long. */
  private static final long STOPPED_NS = 1_000_000_000;

  /** Returns null, having read nothing, if the input is no recorder. It may be gzipped or piped. */
  public static @Nullable RecorderFile in(Path path, Lines input) throws IOException {
    InputStream in = input.bytesStartingWith(MAGIC);
    if (in == null) {
      return null;
    }
    RecorderFile plain = path.equals(Lines.STANDARD_INPUT) ? null : at(path);
    if (plain != null) {
      return plain;
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      byte[] chunk = new byte[1 << 12];
      for (int length; bytes.size() < MAX_BYTES && (length = in.read(chunk)) > 0; ) {
        bytes.write(chunk, 0, length);
      }
    } catch (EOFException cutOffArchive) {
      // What came before is as good as a file that is cut off.
    }
    return of(input.name(), ByteBuffer.wrap(bytes.toByteArray()), false);
  }

  /** Returns null unless the file is a recorder as it stands. */
  public static @Nullable RecorderFile at(Path path) throws IOException {
    if (!Files.isRegularFile(path)) {
      return null;
    }
    try (FileChannel channel = FileChannel.open(path)) {
      // Mapped, since a copy of a file that is being written could mix two states of one entry.
      ByteBuffer bytes =
          channel.map(FileChannel.MapMode.READ_ONLY, 0, Math.min(channel.size(), MAX_BYTES));
      boolean isRecorder =
          bytes.limit() >= MAGIC.length
              && bytes.slice(0, MAGIC.length).equals(ByteBuffer.wrap(MAGIC));
      return isRecorder ? of(path.toString(), bytes, isLocked(channel)) : null;
    }
  }

  private static boolean isLocked(FileChannel channel) {
    try (FileLock own = channel.tryLock(0, Long.MAX_VALUE, true)) {
      return own == null;
    } catch (IOException noLocksHere) {
      return false; // so no process can have made it here
    }
  }

  private static RecorderFile of(String name, ByteBuffer bytes, boolean locked) throws IOException {
    FlightFile file;
    try {
      file = new FlightFile(bytes);
    } catch (IOException e) {
      throw new UnusableLogException(name + ": " + e.getMessage());
    }
    boolean isLive = locked && !file.hasExited();
    long now = file.seenAt();
    for (FlightEntry call : file.calls()) {
      now = Math.max(now, Math.max(call.start(), call.end()));
    }
    long present = Instant.EPOCH.until(Instant.now(), ChronoUnit.NANOS) - file.wallOffset();
    return new RecorderFile(name, file, isLive, isLive ? Math.max(now, present) : now);
  }

  /** Whether its process lives but does not run, as after SIGSTOP or in a paused container. */
  public boolean isStopped() {
    return isLive && file.isWatched() && now - file.seenAt() > STOPPED_NS;
  }

  public Instant instant(long time) {
    return Instant.EPOCH.plusNanos(time + file.wallOffset());
  }
}
