package io.gpuspan.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;

/**
 * Runs a workload bare and under the agent, in turns, and prints the median of the paired results.
 * Arguments: JAR PAIRS ROW [LAUNCHER...], where LAUNCHER starts a program under another tracer.
 */
public final class Bench {
  private enum Figure {
    MICROSECONDS("us", "%.3fx", (traced, bare) -> traced / bare),
    NANOSECONDS("ns", "%+.0f ns", (traced, bare) -> traced - bare),
    INSTRUCTIONS("", "%+.0f instructions", (traced, bare) -> traced - bare),
    BYTES("B", "%+.0f B", (traced, bare) -> traced - bare),
    MILLISECONDS("ms", "%+.0f ms", (traced, bare) -> traced - bare),
    WALL_TIME("ms", "%+.0f ms", (traced, bare) -> traced - bare),
    MEGABYTES("MB", "%+.0f MB", (traced, bare) -> traced - bare);

    final String unit;
    final String format;

    @SuppressWarnings("ImmutableEnumChecker")
    final DoubleBinaryOperator compare;

    Figure(String unit, String format, DoubleBinaryOperator compare) {
      this.unit = unit;
      this.format = format;
      this.compare = compare;
    }

    double of(Run run) {
      return this == WALL_TIME ? run.wallMillis() : run.figure() / (unit.equals("us") ? 1e3 : 1);
    }
  }

  /** {@code options} are the agent's, beside its endpoint. */
  private record Row(Figure figure, String options, List<String> program) {
    Row(Figure figure, String options, String... program) {
      this(figure, options, List.of(program));
    }
  }

  private static final String OPENCL = Workloads.class.getName();
  private static final String SERVICE = ServiceWorkload.class.getName();
  private static final String FIRST_CALL = FirstCall.class.getName();
  private static final String OWN_SHARE = OwnShare.class.getName();
  private static final String HIP = HipWorkload.class.getName();

  private Bench() {}

  private static Row row(String name) throws IOException, InterruptedException {
    if (name.startsWith("own-")) {
      return new Row(Figure.NANOSECONDS, "", OWN_SHARE, name.substring("own-".length()), "time");
    }
    return switch (name) {
      // Counting is so slow that every launch would be within the budgets for a second.
      case "instructions" ->
          new Row(Figure.INSTRUCTIONS, "sample=off,stall=off", OWN_SHARE, "jocl", name);
      case "empty-file" -> launches("sample=all,file=/dev/null", 0, 1);
      case "empty" -> launches("", 0, 1);
      case "empty-metrics" -> launches("metrics=true", 0, 1);
      case "empty-profile" -> launches("file=/dev/null", 0, 1);
      case "empty-all" -> launches("sample=all", 0, 1);
      case "service" -> new Row(Figure.NANOSECONDS, "", SERVICE);
      case "service-metrics" -> new Row(Figure.NANOSECONDS, "metrics=true", SERVICE);
      case "service-profile" -> new Row(Figure.NANOSECONDS, "file=/dev/null", SERVICE);
      case "service-all" -> new Row(Figure.NANOSECONDS, "sample=all", SERVICE);
      case "scope" -> new Row(Figure.NANOSECONDS, "", ScopeWorkload.class.getName());
      case "2-threads" -> launches("", 0, 2);
      case "8-threads" -> launches("", 0, 8);
      case "64-threads" -> launches("", 0, 64);
      case "100us" -> {
        Run steps = Run.of(Run.command(List.of(), List.of(), List.of(OPENCL, "calibrate", "100")));
        yield launches("", (long) steps.figure(), 1);
      }
      case "transpose", "warming-up" -> new Row(Figure.MICROSECONDS, "", OPENCL, name);
      case "start-up" -> new Row(Figure.WALL_TIME, "", NoGpu.class.getName());
      case "first-call" -> new Row(Figure.MILLISECONDS, "", FIRST_CALL, "jocl");
      case "first-aparapi", "first-lwjgl", "first-jna", "first-javacpp" ->
          new Row(Figure.MILLISECONDS, "", FIRST_CALL, name.substring("first-".length()));
      case "memory" -> new Row(Figure.MEGABYTES, "", OPENCL, "memory");
      case "memory-off-heap" ->
          new Row(
              Figure.MEGABYTES,
              "",
              "-Xms128m",
              "-Xmx128m",
              "-XX:+AlwaysPreTouch",
              OPENCL,
              "memory");
      case "virtual-threads" -> new Row(Figure.BYTES, "", OPENCL, "virtual-threads");
      case "hip-launch" -> new Row(Figure.NANOSECONDS, "", HIP, "launch");
      case "cuda-launch" -> new Row(Figure.NANOSECONDS, "", CudaWorkload.class.getName());
      case "kfd-ioctl" -> new Row(Figure.NANOSECONDS, "", HIP, "ioctl");
      default -> throw new IllegalArgumentException("no such row: " + name);
    };
  }

  private static Row launches(String options, long steps, int threads) {
    Figure figure = steps == 0 ? Figure.NANOSECONDS : Figure.MICROSECONDS;
    return new Row(figure, options, OPENCL, "launch", "" + steps, "" + threads);
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    String jar = args[0];
    String name = args[2];
    List<String> launcher = List.of(args).subList(3, args.length);
    try (Receiver receiver = new Receiver()) {
      if (name.equals("soak")) {
        show(
            List.of(receiver.agentFlag(jar, "metrics=true,summary=true")), List.of(OPENCL, "soak"));
      } else if (name.equals("advice")) {
        show(List.of(), AdviceBenchmark.program(List.of()));
        show(List.of(), AdviceBenchmark.program(List.of(receiver.agentFlag(jar, "sample=off"))));
      } else {
        Row row = row(name);
        String agent = receiver.agentFlag(jar, row.options);
        List<List<String>> commands = new ArrayList<>();
        List<String> baseline =
            row.figure == Figure.WALL_TIME ? List.of(NoGpu.emptyAgentFlag()) : List.of();
        commands.add(Run.command(List.of(), baseline, row.program));
        commands.add(Run.command(List.of(), List.of(agent), row.program));
        if (!launcher.isEmpty()) {
          commands.add(Run.command(launcher, List.of(), row.program));
        }
        print(name, row.figure, interleave(commands, Integer.parseInt(args[1])));
      }
    }
  }

  private static void show(List<String> flags, List<String> program)
      throws IOException, InterruptedException {
    List<String> command = Run.command(List.of(), flags, program);
    if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
      throw new IOException(command + " failed");
    }
  }

  /** Each command takes its turn to go first, so that drift in the machine favours none. */
  private static List<List<Run>> interleave(List<List<String>> commands, int pairs)
      throws IOException, InterruptedException {
    List<List<Run>> runs = new ArrayList<>();
    commands.forEach(command -> runs.add(new ArrayList<>()));
    for (int pair = 0; pair < pairs; pair++) {
      for (int turn = 0; turn < commands.size(); turn++) {
        int which = (pair + turn) % commands.size();
        runs.get(which).add(Run.of(commands.get(which)));
      }
    }
    return runs;
  }

  private static void print(String name, Figure figure, List<List<Run>> runs) {
    List<Run> bare = runs.get(0);
    System.out.printf(
        Locale.ROOT,
        "%-15s bare %8.2f %-2s   gpuspan %s%s%n",
        name,
        median(bare.stream().map(figure::of).sorted().toList()),
        figure.unit,
        comparison(figure, runs.get(1), bare),
        runs.size() > 2 ? "   other tracer " + comparison(figure, runs.get(2), bare) : "");
    runs.get(1).stream()
        .flatMap(run -> run.notices().stream())
        .distinct()
        .forEach(notice -> System.out.println("  " + notice));
  }

  private static String comparison(Figure figure, List<Run> traced, List<Run> bare) {
    List<Double> pairs =
        IntStream.range(0, bare.size())
            .mapToObj(
                i -> figure.compare.applyAsDouble(figure.of(traced.get(i)), figure.of(bare.get(i))))
            .sorted()
            .toList();
    String format = figure.format + " (" + figure.format + " to " + figure.format + ")";
    return String.format(
        Locale.ROOT, format, median(pairs), Collections.min(pairs), Collections.max(pairs));
  }

  private static double median(List<Double> sorted) {
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }
}
