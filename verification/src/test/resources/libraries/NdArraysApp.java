import ai.djl.engine.EngineException;
import ai.djl.ndarray.*;
import ai.djl.ndarray.types.Shape;
import io.gpuspan.e2e.libraries.Checkpoint;

/** DJL's PyTorch engine, on the CPU. */
public class NdArraysApp {
  public static void main(String[] arguments) throws Exception {
    NDManager manager = NDManager.newBaseManager();
    NDArray input = manager.ones(new Shape(256, 256)); // @input
    NDArray whole = manager.ones(new Shape(512, 512)); // @viewed
    NDArray view = whole.reshape(-1).get("0:16"); // @view
    whole.close();
    NDArray replaced = manager.ones(new Shape(8)); // @replaced
    replaced.intern(manager.ones(new Shape(1024))); // @interned
    manager.create(new String[] {"no tensor"});
    for (int i = 0; i < 100; i++) {
      manager.zeros(new Shape(256)); // @weights
    }
    for (int i = 0; i < 200; i++) {
      try (NDManager request = manager.newSubManager()) {
        request.ones(new Shape(16)).mul(2); // @closed
        input.add(input); // @leak
      }
    }
    Checkpoint.save("held");
    System.out.println(replaced.getShape() + " " + view.getShape());
    try {
      manager.zeros(new Shape(1L << 50)); // @refused
    } catch (EngineException e) {
      System.out.println("refused");
    }
  }
}
