package io.gpuspan.e2e.agent;

import static io.gpuspan.e2e.agent.Lines.next;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.JavaDevice;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.internal.kernel.KernelManager;
import com.aparapi.opencl.OpenCL;
import java.util.LinkedHashSet;
import java.util.List;

/** Uses each part of Aparapi's API, and leaves the device for each kind of reason. */
@SuppressWarnings("deprecation") // execution modes are deprecated, and widely used
public final class AparapiApp {
  public static class Twice extends Kernel {
    final int[] values = new int[64];

    @Override
    public void run() {
      values[getGlobalId()] = 2 * getGlobalId();
    }
  }

  public static final class Chosen extends Twice {}

  public static final class Allocates extends Kernel {
    final int[] values = new int[64];

    @Override
    public void run() {
      values[getGlobalId()] = new StringBuilder().length();
    }
  }

  /** Translates, but to a name that OpenCL C reserves. */
  public static final class Reserved extends Kernel {
    final int[] global = new int[64];

    @Override
    public void run() {
      global[getGlobalId()] = 1;
    }
  }

  public interface Squarer extends OpenCL<Squarer> {
    @OpenCL.Kernel("{ size_t i = get_global_id(0); values[i] *= values[i]; }")
    Squarer square(Range range, @OpenCL.GlobalReadWrite("values") float[] values);
  }

  private AparapiApp() {}

  public static void main(String[] arguments) throws Exception {
    if (arguments.length > 0) {
      next("plain");
      new Twice().execute(64);
      next("plain again");
      new Twice().execute(64);
    } else {
      onTheDevice();
      fallbacks();
    }
    wishes();
  }

  private static void onTheDevice() throws Exception {
    OpenCLDevice device = (OpenCLDevice) KernelManager.instance().bestDevice();
    Twice kernel = new Twice();
    next("implicit put");
    kernel.put(kernel.values);
    kernel.setExplicit(true);
    next("compile");
    kernel.compile(device);
    next("put");
    kernel.put(kernel.values);
    next("execute");
    kernel.execute(64);
    next("get");
    kernel.get(kernel.values);
    next("dispose");
    kernel.dispose();

    float[] values = {1, 2, 3, 4};
    next("bind");
    Squarer squarer = device.bind(Squarer.class);
    next("bound");
    squarer.square(Range.create(4), values);
    System.out.println(kernel.values[63] + " " + values[3]);
  }

  private static void fallbacks() {
    next("untranslatable");
    new Allocates().execute(64);
    next("untranslatable again");
    new Allocates().execute(64);
    next("uncompilable");
    new Reserved().execute(64);
    Allocates kernel = new Allocates();
    kernel.setExecutionMode(Kernel.EXECUTION_MODE.CPU);
    next("mode given");
    kernel.execute(64);
    next("mode given again");
    kernel.execute(64);
    kernel.setExecutionMode(Kernel.EXECUTION_MODE.JTP);
    next("wish after failure");
    kernel.execute(64);
  }

  private static void wishes() {
    Twice kernel = new Twice();
    kernel.setExecutionMode(Kernel.EXECUTION_MODE.JTP);
    next("wish by mode");
    kernel.execute(64);
    Chosen chosen = new Chosen();
    KernelManager.instance()
        .setPreferredDevices(chosen, new LinkedHashSet<>(List.of(JavaDevice.THREAD_POOL)));
    chosen.setExecutionMode(Kernel.EXECUTION_MODE.AUTO);
    next("wish by device");
    chosen.execute(64);
  }
}
