package io.gpuspan.check;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The application that is traced, in a JVM of its own. Arguments: ANSWERS_FILE API INDEX TASK
 * [ROUNDS [MILLISECONDS]]. Its answers go to a file, since GPU drivers print as they please.
 */
final class Workload {
  /** Each timed launch is the second of a pair. */
  static final int TIMED_LAUNCHES = 21;

  static final int LAUNCHES_PER_BATCH = 100;
  static final int CHECKED_LAUNCHES = 2 * TIMED_LAUNCHES + LAUNCHES_PER_BATCH;

  private static final int MAX_ROUNDS = 50_000_000;

  private final Device device;
  private final Properties answers;

  private Workload(Device device, Properties answers) {
    this.device = device;
    this.answers = answers;
  }

  public static void main(String[] args) throws IOException {
    Properties answers = new Properties();
    String task = args[3];
    try {
      Device device =
          switch (args[1]) {
            case "cuda" -> new CudaDevice();
            case "hip" -> new HipDevice();
            default -> new OpenClDevice(Integer.parseInt(args[2]), !task.equals("pace"));
          };
      Workload workload = new Workload(device, answers);
      switch (task) {
        case "probe" -> workload.probe();
        case "check" -> workload.check(Integer.parseInt(args[4]));
        default -> workload.pace(Integer.parseInt(args[4]), Long.parseLong(args[5]) * 1_000_000);
      }
    } catch (Device.AbsentException e) {
      answers.setProperty("absent", e.getMessage());
    }
    try (Writer file = Files.newBufferedWriter(Path.of(args[0]))) {
      answers.store(file, null);
    }
  }

  /** Finds how many rounds make a kernel of 1 ms and one of 100 µs. */
  private void probe() throws IOException {
    answer("device", device.name());
    answer("cpu", device.isCpu());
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
    StringJoiner times = new StringJoiner(" ");
    for (int i = 0; i < TIMED_LAUNCHES; i++) {
      times.add(Long.toString(timeWhileBusy(rounds)));
    }
    runBatch(rounds);
    answer(
        "correct", Arrays.equals(device.download(), Churn.after((long) rounds * CHECKED_LAUNCHES)));
    answer("times", times);
    answer("libraries", gpuLibraries());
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
          .filter(line -> line.matches(".*/lib(cuda|cupti|amdhip64|hsa-runtime64|OpenCL)\\.so.*"))
          .map(line -> line.substring(line.indexOf('/')))
          .distinct()
          .collect(joining(" "));
    }
  }

  private void answer(String key, Object value) {
    answers.setProperty(key, value.toString());
  }
}
