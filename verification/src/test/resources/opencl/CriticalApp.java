import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * Calls a function that holds a lock, while another thread waits for that lock without leaving the
 * Java state, and a third asks for collections.
 */
public class CriticalApp {
  public static void main(String[] arguments) throws Throwable {
    System.load(arguments[0]);
    MemorySegment run = SymbolLookup.loaderLookup().find("vendor_run_locked").orElseThrow();
    MemorySegment open = SymbolLookup.loaderLookup().find("vendor_open").orElseThrow();
    Linker linker = Linker.nativeLinker();
    FunctionDescriptor type = FunctionDescriptor.ofVoid(ValueLayout.JAVA_INT);
    MethodHandle usual = linker.downcallHandle(run, type);
    linker.downcallHandle(open, FunctionDescriptor.ofVoid()).invokeExact();
    MethodHandle critical = linker.downcallHandle(run, type, Linker.Option.critical(false));
    critical.invokeExact(2);
    for (int i = 0; i < 200; i++) {
      usual.invokeExact(1);
      if (i == 100) {
        meanwhile(() -> critical.invoke(2));
        meanwhile(System::gc);
      }
      LockSupport.parkNanos(100_000);
    }
  }

  interface Step {
    void take() throws Throwable;
  }

  private static void meanwhile(Step step) {
    Thread.ofPlatform()
        .daemon()
        .start(
            () -> {
              try {
                for (int i = 0; i < 100; i++) {
                  step.take();
                  LockSupport.parkNanos(100_000);
                }
              } catch (Throwable e) {
                Runtime.getRuntime().halt(1);
              }
            });
  }
}
