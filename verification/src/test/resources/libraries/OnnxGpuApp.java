import ai.onnxruntime.*;
import io.gpuspan.e2e.libraries.Request;

/** Without a GPU, the CUDA provider refuses the session. */
public class OnnxGpuApp {
  public static void main(String[] arguments) throws Exception {
    OrtEnvironment environment = OrtEnvironment.getEnvironment();
    OrtSession.SessionOptions options = new OrtSession.SessionOptions();
    try (var request = new Request("provider")) {
      options.addCUDA();
    }
    try (var request = new Request("load")) {
      environment.createSession(arguments[0], options);
    } catch (OrtException e) {
      System.out.println(e.getMessage());
    }
  }
}
