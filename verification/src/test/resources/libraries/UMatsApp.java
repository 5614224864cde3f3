import static org.bytedeco.opencv.global.opencv_core.*;

import io.gpuspan.e2e.libraries.Checkpoint;
import java.util.*;
import org.bytedeco.javacpp.PointerScope;
import org.bytedeco.opencv.opencv_core.*;

public class UMatsApp {
  static final List<UMat> KEPT = new ArrayList<>();

  public static void main(String[] arguments) throws Exception {
    UMat input = new UMat(256, 256, CV_8UC1); // @input
    UMat whole = input.clone(); // @viewed
    KEPT.add(whole.rowRange(0, 8)); // @view
    whole.close();
    UMat released = input.clone(); // @released
    released.release();
    try (PointerScope scope = new PointerScope()) {
      input.clone(); // @scoped
    }
    KEPT.addAll(List.of(input, released));
    boolean drops = arguments[0].equals("drops");
    for (int i = 1; i <= 128; i++) {
      UMat output = new UMat(); // @output
      bitwise_not(input, output); // @filled
      finish();
      if (!drops) {
        KEPT.add(output);
      } else if (i % 32 == 0) {
        output = null;
        System.gc();
        Thread.sleep(300); // for the cleaners
      }
    }
    Checkpoint.save("held");
  }
}
