import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import io.gpuspan.e2e.libraries.Checkpoint;

public class KernelsApp {
  public static class Fill extends Kernel {
    final int[] values = new int[1024];

    @Override
    public void run() {
      values[getGlobalId()] = 1;
    }
  }

  public static void main(String[] arguments) throws Exception {
    Range range = Range.create(OpenCLDevice.listDevices(Device.TYPE.CPU).get(0), 1024, 1);
    Kernel disposed = new Fill();
    disposed.execute(range); // @disposed
    disposed.dispose();
    for (int i = 0; i < 20; i++) {
      new Fill().execute(range).execute(range); // @leak
    }
    Checkpoint.save("held");
  }
}
