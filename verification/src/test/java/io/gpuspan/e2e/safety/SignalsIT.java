package io.gpuspan.e2e.safety;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import io.gpuspan.demo.Transpose;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With LLVM's handler in place, the agent's threads would make about one build in ten fail. */
class SignalsIT {
  /** Compiles a kernel, and notes whether SIGSEGV's handler was ever another than the JVM's. */
  public static final class Watcher {
    private static final int SIGSEGV = 11;

    public static void main(String[] args) throws InterruptedException {
      Memory action = new Memory(256);
      long original = handler(action);
      Thread compiler = new Thread(() -> Transpose.main(new String[] {"8", "1"}));
      compiler.start();
      boolean replaced = false;
      while (compiler.isAlive()) {
        replaced |= handler(action) != original;
        compiler.join(2);
      }
      System.out.println("replaced: " + replaced);
    }

    private static long handler(Memory action) {
      Object[] arguments = {SIGSEGV, null, action};
      NativeLibrary.getProcess().getFunction("sigaction").invokeInt(arguments);
      return action.getLong(0);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"java", "java+api+device+driver"})
  void theCompilerLeavesTheJvmItsHandler(String layers) {
    Jvm jvm = Jvm.app(Jdk.JDK17, Watcher.class).option("layers", layers);
    List<String> output =
        jvm.env("POCL_KERNEL_CACHE", 0).run().assertSuccess().stdout().lines().toList();
    assertThat(output).anyMatch(line -> line.endsWith("correct")).contains("replaced: false");
  }
}
