package io.gpuspan.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The application that is traced, in a JVM of its own. Arguments: ANSWERS_FILE API INDEX TASK and
 * the task's own. Its answers go to a file, since GPU drivers print as they please.
 */
final class Workload {
  /** Each timed launch is the second of a pair. */
  static final int TIMED_LAUNCHES = 21;

  static final int LAUNCHES_PER_BATCH = 100;
  static final int CHECKED_LAUNCHES = 2 * TIMED_LAUNCHES + LAUNCHES_PER_BATCH;

  static final int STALL_MILLISECONDS = 200;
  static final long LONG_WAIT_NANOS = 3L * STALL_MILLISECONDS * 1_000_000;
  static final int LEAKED_BUFFERS = 64;
  static final int LEAKED_BUFFER_BYTES = 1 << 16;

  private static final int MAX_ROUNDS = 50_000_000;

  /** Less than the 2 s that the strictest watchdog allows a kernel. */
  private static final int LONG_KERNEL_MILLISECONDS = 4 * STALL_MILLISECONDS;

  private final Device device;
  private final Properties answers;

  private Workload(Device device, Properties answers) {
    this.device = device;
    this.answers = answers;
  }

  public static void main(String[] args) throws IOException {
    Properties answers = new Properties();
    try {
      run(args[1], Integer.parseInt(args[2]), List.of(args).subList(3, args.length), answers);
    } catch (Device.AbsentException e) {
      answers.setProperty("absent", e.getMessage());
    }
    try (Writer file = Files.newBufferedWriter(Path.of(args[0]))) {
      answers.store(file, null);
    }
  }

  private static void run(String api, int platform, List<String> words, Properties answers)
      throws Device.AbsentException, IOException {
    String task = words.get(0);
    if (task.equals("count")) {
      answers.setProperty("platforms", Integer.toString(OpenClDevice.platforms().size()));
      return;
    }
    if (task.equals("request")) {
      answers.setProperty("request", AparapiRequest.serve());
      return;
    }
    int number = words.size() > 1 ? Integer.parseInt(words.get(1)) : 0;
    int ordinal = task.equals("identify") ? number : 0;
    Device device =
        switch (api) {
          case "cuda" -> new CudaDevice(ordinal);
          case "hip" -> new HipDevice(ordinal);
          default -> new OpenClDevice(platform, ordinal, !task.equals("pace"));
        };
    Workload workload = new Workload(device, answers);
    switch (task) {
      case "probe" -> workload.probe();
      case "check" -> workload.check(number);
      case "streams" -> workload.answer("times", CudaStreams.run((CudaDevice) device, number));
      case "identify" -> workload.identify();
      case "incidents" -> {
        workload.stall(number, Path.of(words.get(2)));
        workload.leak();
      }
      default -> workload.pace(number, Long.parseLong(words.get(2)) * 1_000_000);
    }
  }

  /** Finds how many rounds make a kernel of 1 ms and one of 100 µs. */
  private void probe() throws IOException {
    answer("device", device.name());
    answer("cpu", device.isCpu());
    answer("devices", device.platformSize());
    answer("identity", device.identity().format());
    check(1000);
    answer("rounds.1ms", calibrate(1_000_000));
    answer("rounds.100us", calibrate(100_000));
  }

  private int calibrate(long wantedNanos) {
    int rounds = 1000;
    for (int step = 0; step < 4; step++) {
      int tried = rounds;
      long nanos = LongStream.range(0, 7).map(i -> timeWhileBusy(tried)).sorted().toArray()[3];
      rounds = (int) Math.max(1, Math.min(MAX_ROUNDS, tried * wantedNanos / Math.max(1, nanos)));
    }
    return rounds;
  }

  /** On an idle device, a pair of events would also time the launch call between them. */
  private long timeWhileBusy(int rounds) {
    device.launch(rounds);
    return device.time(rounds);
  }

  private void check(int rounds) throws IOException {
    device.upload(Churn.after(0));
    long[] times = LongStream.range(0, TIMED_LAUNCHES).map(i -> timeWhileBusy(rounds)).toArray();
    runBatch(rounds);
    answer(
        "correct", Arrays.equals(device.download(), Churn.after((long) rounds * CHECKED_LAUNCHES)));
    answer("times", times);
    answer("libraries", gpuLibraries());
  }

  private void identify() {
    device.upload(Churn.after(0));
    device.launch(1);
    device.finish();
    answer("identity", device.identity().format());
  }

  /**
   * Waits for one long kernel, again if the agent has not yet spoken in the log. The work always
   * ends by itself, so it trips no watchdog and wedges no device, even if this JVM is killed.
   */
  private void stall(int roundsPerMillisecond, Path log) throws IOException {
    long rounds = (long) roundsPerMillisecond * LONG_KERNEL_MILLISECONDS;
    long longest = 0;
    device.upload(Churn.after(0));
    for (int attempt = 0; attempt < 8 && !saysStalled(log); attempt++) {
      long first = System.nanoTime();
      device.launch((int) Math.min(rounds, Integer.MAX_VALUE));
      long enqueued = System.nanoTime();
      device.finish();
      long end = System.nanoTime();
      longest = Math.max(longest, end - enqueued);
      if (end - first < LONG_WAIT_NANOS) {
        rounds *= 2; // the device has sped up since it was measured
      }
    }
    answer("waited", longest);
  }

  private static boolean saysStalled(Path log) throws IOException {
    return Files.readString(log, ISO_8859_1)
        .lines()
        .anyMatch(
            line ->
                line.startsWith("gpuspan: stalled") && line.matches(".*(Synchronize|clFinish).*"));
  }

  private void leak() {
    for (int i = 0; i < LEAKED_BUFFERS; i++) {
      device.allocate(LEAKED_BUFFER_BYTES);
      device.launch(1);
      device.finish();
    }
  }

  /** Measures the mean time of a launch, after a warm-up twice as long. */
  private void pace(int rounds, long nanos) {
    device.upload(Churn.after(0));
    nanosPerLaunch(rounds, 2 * nanos);
    answer("nanos", nanosPerLaunch(rounds, nanos));
  }

  private double nanosPerLaunch(int rounds, long atLeast) {
    long start = System.nanoTime();
    long launches = 0;
    do {
      runBatch(rounds);
      launches += LAUNCHES_PER_BATCH;
    } while (System.nanoTime() - start < atLeast);
    return (double) (System.nanoTime() - start) / (double) launches;
  }

  private void runBatch(int rounds) {
    for (int i = 0; i < LAUNCHES_PER_BATCH; i++) {
      device.launch(rounds);
    }
    device.finish();
  }

  private static String gpuLibraries() throws IOException {
    try (Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"))) {
      return mappings
          .filter(
              line ->
                  line.matches(".*/lib(cuda|cupti|amdhip64|amdocl64|hsa-runtime64|OpenCL)\\.so.*"))
          .map(line -> line.substring(line.indexOf('/')))
          .distinct()
          .collect(joining(" "));
    }
  }

  private void answer(String key, long[] values) {
    answer(key, Arrays.stream(values).mapToObj(Long::toString).collect(joining(" ")));
  }

  private void answer(String key, Object value) {
    answers.setProperty(key, value.toString());
  }
}
