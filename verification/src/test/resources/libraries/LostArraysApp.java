import ai.djl.ndarray.*;
import ai.djl.ndarray.types.Shape;

/** Drops arrays unclosed, which costs native memory and none of the heap. */
public class LostArraysApp {
  public static void main(String[] arguments) {
    NDManager manager = NDManager.newBaseManager();
    for (int round = 0; round < 40; round++) {
      for (int i = 0; i < 10_000; i++) {
        manager.zeros(new Shape(1)).detach();
      }
      System.gc();
    }
    System.out.println("done");
  }
}
