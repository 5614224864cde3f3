package io.gpuspan.exporter.worker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Measures how long the threads of the export have been kept from a processor, by other processes
 * or by a container's quota. It reads {@code stat}, since many kernels have no {@code schedstat}.
 */
final class Starvation {
  /** As the kernel has them, cut to 15 characters. OkHttp connects and reads on its own threads. */
  private static final List<String> NAMES =
      List.of("gpuspan-drain", "gpuspan-export", "gpuspan-metrics", "OkHttp");

  private static final long TICK_NS = 10_000_000;

  // Counted from the first field after the name.
  private static final int USER_TICKS = 11;
  private static final int SYSTEM_TICKS = 12;

  private record Seen(boolean isReady, long ranNs) {}

  private final File tasks;
  private final Set<String> others = new HashSet<>();
  private Map<String, Seen> before = Map.of();
  private long lookedAt;
  private long totalNs;

  /** Takes the folder that has one folder for each thread. */
  Starvation(File tasks) {
    this.tasks = tasks;
  }

  /**
   * Looks again. If a thread was ready to run at both looks, the time between them counts, less
   * what all of the threads ran. So threads that only crowd each other out are not starved.
   */
  long totalNs(long now) {
    Map<String, Seen> threads = look();
    boolean wasReady = false;
    long ranNs = 0;
    for (Map.Entry<String, Seen> thread : threads.entrySet()) {
      Seen earlier = before.getOrDefault(thread.getKey(), new Seen(false, 0));
      wasReady |= earlier.isReady && thread.getValue().isReady;
      ranNs += thread.getValue().ranNs - earlier.ranNs;
    }
    totalNs += wasReady ? Math.max(0, now - lookedAt - ranNs) : 0;
    before = threads;
    lookedAt = now;
    return totalNs;
  }

  private Map<String, Seen> look() {
    Map<String, Seen> threads = new HashMap<>();
    String[] ids = tasks.list();
    for (String id : ids == null ? new String[0] : ids) {
      String stat = others.contains(id) ? "" : read(id);
      int nameEnd = stat.lastIndexOf(") ");
      if (nameEnd > 0 && isOurs(stat.substring(stat.indexOf('(') + 1, nameEnd))) {
        String[] fields = stat.substring(nameEnd + 2).split(" ", -1);
        long ticks = Long.parseLong(fields[USER_TICKS]) + Long.parseLong(fields[SYSTEM_TICKS]);
        threads.put(id, new Seen(fields[0].equals("R"), ticks * TICK_NS));
      } else if (nameEnd > 0) {
        others.add(id); // a new thread of ours has the name of the one that started it
      }
    }
    return threads;
  }

  private static boolean isOurs(String name) {
    for (String ours : NAMES) {
      if (name.startsWith(ours)) {
        return true;
      }
    }
    return false;
  }

  private String read(String id) {
    try (InputStream in = new FileInputStream(new File(new File(tasks, id), "stat"))) {
      return new String(in.readNBytes(1024), ISO_8859_1);
    } catch (IOException ended) {
      return "";
    }
  }
}
