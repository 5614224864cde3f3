package io.gpuspan.e2e.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuspan.e2e.agent.Device;
import io.opentelemetry.api.baggage.Baggage;
import io.opentelemetry.context.Context;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.List;
import org.jocl.CL;
import org.jocl.cl_kernel;
import org.jocl.cl_program;

/** Takes steps from its arguments, then from its input, and uses no GPU before the first. */
final class ScrapedApp {
  static final String ODD = "a\"} 1\ngpu_stalls 9 # {\\ \r\0é𝄞";

  private final Device device = Device.open();
  private final cl_kernel kernel;

  private ScrapedApp() {
    String[] source = {"kernel void idle() {}"};
    cl_program program = CL.clCreateProgramWithSource(device.context(), 1, source, null, null);
    CL.clBuildProgram(program, 0, null, null, null, null);
    kernel = CL.clCreateKernel(program, "idle", null);
  }

  public static void main(String[] arguments) throws Exception {
    System.out.println("ready");
    ScrapedApp app = null;
    var given = List.of(arguments).iterator();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String step; (step = given.hasNext() ? given.next() : input.readLine()) != null; ) {
      app = app != null ? app : new ScrapedApp();
      app.take(step);
      System.out.println("done " + step);
    }
  }

  private void take(String step) throws Exception {
    switch (step) {
      case "suspend", "resume" -> {
        Thread drain =
            Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("gpuspan-drain"))
                .findAny()
                .orElseThrow();
        while (step.equals("suspend") && drain.getState() != Thread.State.TIMED_WAITING) {
          Thread.sleep(1);
        }
        Thread.class.getMethod(step).invoke(drain); // later JDKs lack these two
      }
      case "baggage" -> {
        launchWith(ODD, "tenant.id");
        launchWith("same", "tenant.id");
        launchWith("same", "tenant_id");
        launchWith("gpu_stalls", "__name__");
        launchWith("theirs", "job");
      }
      case "crowd" -> {
        for (int i = 0; i < 1000; i++) {
          launchWith(i + "€".repeat(120), "a", "b", "c", "d", "e", "f", "g", "h");
        }
      }
      case "memory" -> {
        CL.clCreateBuffer(device.context(), CL.CL_MEM_READ_WRITE, 5000, null, null);
        CL.clReleaseMemObject(
            CL.clCreateBuffer(device.context(), CL.CL_MEM_READ_WRITE, 7000, null, null));
      }
      default -> launch(Integer.parseInt(step));
    }
  }

  private void launchWith(String value, String... keys) {
    var baggage = Baggage.builder();
    List.of(keys).forEach(key -> baggage.put(key, value));
    Context.root().with(baggage.build()).wrap(() -> launch(1)).run();
  }

  private void launch(int count) {
    for (int i = 0; i < count; i++) {
      CL.clEnqueueNDRangeKernel(
          device.queue(), kernel, 1, null, new long[] {1}, null, 0, null, null);
    }
    CL.clFinish(device.queue());
  }
}
