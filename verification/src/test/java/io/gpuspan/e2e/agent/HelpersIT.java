package io.gpuspan.e2e.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import io.gpuspan.e2e.incident.Findings;
import io.gpuspan.e2e.incident.Tags;
import java.util.Map;
import java.util.stream.Collectors;
import org.jocl.CL;
import org.jocl.cl_command_queue;
import org.jocl.cl_kernel;
import org.jocl.cl_program;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Work that goes through the application's own helper, and methods that may use no GPU. */
class HelpersIT {
  private static final Tags LINES = new Tags(HelpersIT.class);
  private static final String HELPER = Helper.class.getName();

  static final class Helper {
    private final Device device = Device.open();
    private final cl_kernel kernel;

    Helper() {
      String[] source = {"kernel void nothing() {}"};
      cl_program program = CL.clCreateProgramWithSource(device.context(), 1, source, null, null);
      CL.clBuildProgram(program, 0, null, null, null, null);
      kernel = CL.clCreateKernel(program, "nothing", null);
      finish();
    }

    void launch() {
      cl_command_queue q = device.queue();
      long[] n = {1};
      Runnable launch =
          () -> CL.clEnqueueNDRangeKernel(q, kernel, 1, null, n, null, 0, null, null); // @own
      launch.run();
    }

    void finish() {
      CL.clFinish(device.queue());
    }
  }

  static final class App {
    public static void main(String[] arguments) throws Exception {
      Helper helper = new Helper();
      for (int i = 0; i < 10; i++) {
        helper.launch(); // @first
        helper.launch(); // @second
        helper.launch(); // @third
        helper.finish();
      }
    }
  }

  static final class Model {
    public static void main(String[] arguments) throws Exception {
      Helper helper = new Helper();
      onGpu(helper);
      onAnotherThread(helper);
      onCpu(); // @cpu
    }

    static void onGpu(Helper helper) {
      helper.launch();
      helper.finish();
    }

    static void onAnotherThread(Helper helper) throws InterruptedException {
      Thread worker = new Thread(helper::launch);
      worker.start();
      worker.join();
    }

    static void onCpu() {}
  }

  /** Passes a call on to a method of the same name, through an interface, which no mark covers. */
  static final class Delegating implements Runnable {
    private final Runnable delegate = new Delegate();

    public static void main(String[] arguments) {
      new Delegating().run();
    }

    @Override
    public void run() {
      delegate.run(); // @delegating
    }
  }

  static final class Delegate implements Runnable {
    @Override
    public void run() {
      Device.open();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Dunused", "-Dgpuspan.tmpdir=/nonexistent"})
  void aCallerOfTheSameNameIsNoOverload(String flag) {
    Jvm jvm = Jvm.app(Jdk.JDK17, Delegating.class).flags(flag);
    Result result = jvm.option("methods", Delegate.class.getName() + "#run").run().assertSuccess();

    assertThat(result.spans().named("Delegate.run").single().number("code.line.number"))
        .isEqualTo(LINES.line("delegating"));
  }

  @OnEachJdk
  void aLibrarysCallsHaveTheLineOfItsCaller(Jdk jdk) {
    Spans launches = launches(Jvm.app(jdk, App.class).option("libraries", HELPER + "#launch"));

    assertThat(launches.subList(0, 3))
        .extracting(span -> span.number("code.line.number"))
        .containsExactly(LINES.line("first"), LINES.line("second"), LINES.line("third"));
    assertThat(launches.where(span -> span.text("code.stacktrace") != null))
        .as("one for each batch")
        .hasSize(10)
        .extracting(span -> span.text("code.stacktrace"))
        .containsOnly("\tat " + App.class.getName() + ".main(" + LINES.at("first") + ")");
  }

  @Test
  void theSameWithoutTheNativeLibrary() {
    Jvm jvm = Jvm.app(Jdk.JDK17, App.class).flags("-Dgpuspan.tmpdir=/nonexistent");

    assertThat(launches(jvm.option("libraries", HELPER)))
        .extracting(span -> span.number("code.line.number"))
        .containsOnly(LINES.line("first"), LINES.line("second"), LINES.line("third"));
  }

  @Test
  void aReportGroupsByTheHelpersCallerAfterwards() {
    Result run = Jvm.app(Jdk.JDK17, App.class).run().assertSuccess();

    assertThat(launchesByLine(run, "no.such.Library")).isEqualTo(Map.of(LINES.at("own"), 30));
    assertThat(launchesByLine(run, "no.such.Library+" + HELPER))
        .isEqualTo(Map.of(LINES.at("first"), 10, LINES.at("second"), 10, LINES.at("third"), 10));
  }

  @OnEachJdk
  void onlyAMethodDuringWhichNoThreadCalledTheGpuSaysSo(Jdk jdk) {
    Result result = model(jdk).run().assertSuccess();

    assertThat(result.spans().with("gpu.used", false).names()).containsExactly("Model.onCpu");
    assertThat(Findings.in(result.spansFile()).only("no_gpu_work").line())
        .isEqualTo(LINES.line("cpu"));
  }

  @Test
  void withoutTheNativeLayersNothingIsClaimed() {
    Spans spans = model(Jdk.JDK17).option("layers", "java").run().assertSuccess().spans();

    assertThat(spans.named("Model.onCpu").single().attributes()).doesNotContainKey("gpu.used");
  }

  @Test
  void aMethodsDurationIsCountedWithoutSampling() {
    Result result = model(Jdk.JDK17).withMetrics().option("sample", "off").run().assertSuccess();

    assertThat(result.metrics().named("gpu.method.duration").count()).isEqualTo(3);
    assertThat(result.metrics().with("gpu.method.name", "Model.onGpu").sum()).isPositive();
  }

  private static Jvm model(Jdk jdk) {
    String model = Model.class.getName() + "#";
    return Jvm.app(jdk, Model.class)
        .option("methods", model + "onGpu+" + model + "onAnotherThread+" + model + "onCpu");
  }

  private static Spans launches(Jvm jvm) {
    Spans launches = jvm.run().assertSuccess().spans().layer("java").operation("launch");
    assertThat(launches)
        .hasSize(30)
        .extracting(Span::name)
        .containsOnly("CL.clEnqueueNDRangeKernel");
    return launches;
  }

  private static Map<String, Integer> launchesByLine(Result run, String libraries) {
    Result report =
        Jvm.command(Jdk.JDK17, "report", "--json", "--libraries", libraries, run.spansFile()).run();
    return new Findings(JsonParser.parseString(report.assertSuccess().stdout()).getAsJsonObject())
        .rows("call_sites").stream()
            .filter(row -> row.has("kernel_ns"))
            .collect(
                Collectors.toMap(
                    row -> row.getAsJsonObject("site").get("location").getAsString(),
                    row -> row.get("count").getAsInt()));
  }
}
