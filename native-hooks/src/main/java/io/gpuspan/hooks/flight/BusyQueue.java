package io.gpuspan.hooks.flight;

import io.gpuspan.hooks.flight.FlightFile.Section;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A queue with commands that are not known to have finished: a {@code gs_queue}.
 *
 * @param api null if no runtime is traced, so that a thread's launches stand in for the queue
 * @param commands the oldest first
 * @param unlisted how many more there are, of which none is older than {@code unlistedFrom}
 * @param backlogAt as {@code progressAt}, but only of commands that had taken long
 * @param busyAt when a command that was enqueued by {@code busyBefore} was seen to be unfinished
 */
public record BusyQueue(
    int number,
    long label,
    @Nullable String api,
    @Nullable Device device,
    List<FlightEntry> commands,
    boolean inOrder,
    long unlisted,
    long unlistedFrom,
    long progressAt,
    long backlogAt,
    long busyAt,
    long busyBefore) {

  /** For how long it is news that a command was unfinished. */
  static final long FRESH_NS = 2_000_000_000;

  /** A command whose call has not returned is left out: that call stands for it. */
  static List<BusyQueue> allIn(FlightFile file) {
    Map<Integer, List<FlightEntry>> byQueue = new HashMap<>();
    for (FlightEntry command : file.commands()) {
      if (command.hasEnded()) {
        List<FlightEntry> commands = byQueue.get(command.queue());
        if (commands == null) { // without a lambda, whose first use makes garbage
          commands = new ArrayList<>();
          byQueue.put(command.queue(), commands);
        }
        commands.add(command);
      }
    }
    List<BusyQueue> queues = new ArrayList<>();
    long[] words;
    for (int number = 1; (words = file.words(Section.QUEUES, number)) != null; number++) {
      List<FlightEntry> commands = byQueue.getOrDefault(number, new ArrayList<>());
      long unlisted = words[2] & Integer.MAX_VALUE;
      commands.sort(null);
      if (!commands.isEmpty() || unlisted > 0) {
        queues.add(
            new BusyQueue(
                number,
                words[0],
                FlightFile.api(words[1] & 0xffff),
                file.device((int) words[1] >>> 16),
                commands,
                words[1] >>> 32 != 0,
                unlisted,
                words[6],
                words[3],
                file.backlogAt(number),
                words[4],
                words[5]));
      }
    }
    return queues;
  }

  public long count() {
    return unlisted + commands.stream().mapToLong(FlightEntry::count).sum();
  }

  long oldest() {
    return Math.min(
        commands.isEmpty() ? Long.MAX_VALUE : commands.get(0).start(),
        unlisted == 0 ? Long.MAX_VALUE : unlistedFrom);
  }

  /** Whether a command that is still outstanding has just been seen to be unfinished. */
  boolean isSeenBusy(long now) {
    return now - busyAt <= FRESH_NS && oldest() <= busyBefore;
  }

  /** Returns the latest listed command that this may have been, or null. */
  @Nullable FlightEntry seenBusy() {
    for (int i = commands.size() - 1; i >= 0; i--) {
      if (commands.get(i).start() <= busyBefore) {
        return commands.get(i);
      }
    }
    return null;
  }

  /** Returns for how long that command is known to have had its turn. */
  long stuckNs() {
    FlightEntry command = unlisted == 0 ? seenBusy() : null;
    long from = Math.max(command == null ? busyBefore : command.end(), movedAt());
    return Math.max(0, busyAt - from);
  }

  /** Returns when it last came nearer to its end. Out of order, new commands can pass a hang. */
  long movedAt() {
    return inOrder ? progressAt : backlogAt;
  }

  /** Returns, say, "queue 2" or "stream 0x7f3a10". */
  public String name() {
    if (api == null) {
      return "the launches of thread " + label;
    } else if (api.equals("opencl")) {
      return "queue " + label;
    } else if (label == 0 || label == 2) {
      return label == 0 ? "the default stream" : "a thread's default stream";
    }
    return label == 3 ? "an unknown stream" : "stream 0x" + Long.toHexString(label);
  }
}
