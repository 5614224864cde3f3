package io.gpuspan.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * JMH: the time and garbage of JOCL calls on a driver that does nothing, so that the agent's show.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
public class AdviceBenchmark {
  private final Launcher launcher = new Launcher(1);
  private final Pointer steps = Pointer.to(new int[] {1});

  /** Returns the main class and arguments that run this in a JVM with these flags. */
  static List<String> program(List<String> flags) {
    List<String> program = new ArrayList<>(List.of("org.openjdk.jmh.Main", "-prof", "gc"));
    flags.forEach(flag -> program.addAll(List.of("-jvmArgsAppend", flag)));
    return program;
  }

  /** Is recorded, in a batch that is not kept. */
  @Benchmark
  public void launch() {
    launcher.launch();
  }

  /** Writes nothing, unless it fails. */
  @Benchmark
  public int chattyCall() {
    return CL.clSetKernelArg(launcher.kernel, 1, Sizeof.cl_uint, steps);
  }
}
