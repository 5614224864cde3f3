package io.gpuspan.tools.read.timeline;

import io.gpuspan.tools.read.entry.Entry;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Puts any number of entries in the order of time, in bounded memory. What does not fit goes to a
 * temporary file in sorted runs, which are then merged. Equal entries keep their order.
 */
final class EntrySorter implements Closeable {
  static final int RUN_BYTES = 4 << 20;

  /** An entry's place in the order; {@code index} is its offset in a run, or its run's number. */
  private record Rank(Entry.Clock clock, long order, long reach, int index)
      implements Comparable<Rank> {
    static Rank of(Entry entry, int index) {
      return new Rank(entry.clock, entry.order(), entry.reach(), index);
    }

    @Override
    public int compareTo(Rank other) {
      if (clock != other.clock) {
        return clock.compareTo(other.clock);
      }
      if (order != other.order) {
        return Long.compare(order, other.order);
      }
      return reach != other.reach
          ? Long.compare(reach, other.reach)
          : Integer.compare(index, other.index);
    }
  }

  private record Head(Rank rank, Entry entry) {}

  private final int runBytes;
  private final EntryCodec codec = new EntryCodec();
  private final List<Rank> ranks = new ArrayList<>();
  private final List<Run> runs = new ArrayList<>();

  /** Each entry's length, then its bytes. */
  private ByteBuffer packed = ByteBuffer.allocate(1 << 12);

  private @Nullable FileChannel scratch;

  EntrySorter(int runBytes) {
    this.runBytes = runBytes;
  }

  void add(Entry entry) throws IOException {
    int offset = packed.position();
    try {
      codec.pack(entry, packed.putInt(0));
      packed.putInt(offset, packed.position() - offset - Integer.BYTES);
      ranks.add(Rank.of(entry, offset));
    } catch (BufferOverflowException full) {
      packed.position(offset);
      if (packed.capacity() < runBytes || offset == 0) {
        packed = ByteBuffer.allocate(2 * packed.capacity()).put(packed.flip());
      } else {
        spill();
      }
      add(entry);
    }
  }

  private void spill() throws IOException {
    FileChannel file = scratch == null ? ScratchFile.open() : scratch;
    scratch = file;
    ranks.sort(null);
    long start = file.position();
    try {
      OutputStream out = new BufferedOutputStream(Channels.newOutputStream(file), 1 << 16);
      for (Rank rank : ranks) {
        out.write(packed.array(), rank.index(), Integer.BYTES + packed.getInt(rank.index()));
      }
      out.flush();
    } catch (IOException e) {
      throw ScratchFile.failure(e);
    }
    runs.add(new Run(file, start, file.position()));
    ranks.clear();
    packed.clear();
  }

  void drainTo(NextStage<Entry> receiver) throws IOException {
    if (runs.isEmpty()) {
      ranks.sort(null);
      for (Rank rank : ranks) {
        receiver.accept(codec.unpack(packed.position(rank.index() + Integer.BYTES)));
      }
      return;
    }
    spill();
    var heads = new PriorityQueue<Head>((a, b) -> a.rank().compareTo(b.rank()));
    for (int run = 0; run < runs.size(); run++) {
      heads.add(head(run));
    }
    for (Head head = heads.poll(); head != null; ) {
      receiver.accept(head.entry());
      int run = head.rank().index();
      head = runs.get(run).hasMore() ? head(run) : heads.poll();
      // Logs are nearly in order already, so the same run usually stays in front.
      if (head != null && !heads.isEmpty() && heads.peek().rank().compareTo(head.rank()) < 0) {
        heads.add(head);
        head = heads.poll();
      }
    }
  }

  private Head head(int number) throws IOException {
    Run run = runs.get(number);
    Entry entry = codec.unpack(run.next(run.next(Integer.BYTES).getInt()));
    return new Head(Rank.of(entry, number), entry);
  }

  @Override
  public void close() throws IOException {
    if (scratch != null) {
      scratch.close();
    }
  }

  /** Reads one sorted stretch of the temporary file. */
  private static final class Run {
    private final FileChannel file;
    private final long end;
    private long position;
    private ByteBuffer buffer = ByteBuffer.allocate(1 << 13).flip();

    Run(FileChannel file, long start, long end) {
      this.file = file;
      this.position = start;
      this.end = end;
    }

    boolean hasMore() {
      return position - buffer.remaining() < end;
    }

    /** Returns a buffer that holds at least the next {@code length} bytes. */
    ByteBuffer next(int length) throws IOException {
      if (buffer.remaining() < length) {
        buffer =
            length > buffer.capacity() ? ByteBuffer.allocate(length).put(buffer) : buffer.compact();
        while (buffer.position() < length) {
          int read = file.read(buffer, position);
          if (read < 0) {
            throw ScratchFile.failure(new EOFException("it was cut short"));
          }
          position += read;
        }
        buffer.flip();
      }
      return buffer;
    }
  }
}
