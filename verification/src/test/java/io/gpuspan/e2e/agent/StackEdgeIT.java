package io.gpuspan.e2e.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextKey;
import io.opentelemetry.context.Scope;
import java.util.List;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_program;
import org.junit.jupiter.api.Test;

/** A call at the edge of the stack either overflows before it is made, or returns. */
class StackEdgeIT {
  static final class App {
    private static final long[] ONE = {1};

    private final Device device = Device.open();
    private final cl_mem count =
        clCreateBuffer(device.context(), CL_MEM_COPY_HOST_PTR, 4, Pointer.to(new int[1]), null);
    private final cl_kernel kernel;
    private int returned;

    App() {
      String[] source = {"kernel void count(global int *n) { ++*n; }"};
      cl_program program = clCreateProgramWithSource(device.context(), 1, source, null, null);
      clBuildProgram(program, 0, null, null, null, null);
      kernel = clCreateKernel(program, "count", null);
      clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(count));
    }

    /** Prints how many launches returned, and how many ran. */
    public static void main(String[] arguments) {
      App app = new App();
      app.launch();
      for (int round = 0; round < 3; round++) { // interpreted at first, and compiled at last
        for (int i = 0; i < 25; i++) {
          app.launchAtTheEdge();
        }
        for (int i = 0; i < 50_000; i++) {
          app.launch();
        }
      }
      int[] ran = {0};
      clEnqueueReadBuffer(
          app.device.queue(), app.count, true, 0, 4, Pointer.to(ran), 0, null, null);
      clSetKernelArg(app.kernel, 9, 4, Pointer.to(ran));
      System.out.println(app.returned + "\n" + ran[0]);
    }

    @SuppressWarnings("InfiniteRecursion")
    private void launchAtTheEdge() {
      try {
        launchAtTheEdge();
      } catch (StackOverflowError e) {
        launch();
      }
    }

    private void launch() {
      clEnqueueNDRangeKernel(device.queue(), kernel, 1, null, ONE, null, 0, null, null);
      returned++;
    }
  }

  /** Prints how many scopes stayed current after they were closed. */
  static final class Scopes {
    private static final Context CONTEXT = Context.root().with(ContextKey.named("key"), "value");
    private static Scope opened;

    @SuppressWarnings("MustBeClosedChecker")
    public static void main(String[] arguments) {
      // Until it is compiled, OpenTelemetry's own code can overflow after it has set the context.
      for (int i = 0; i < 3_000_000; i++) {
        open();
        opened.close();
      }
      int leaked = 0;
      for (int i = 0; i < 100; i++) {
        openAtTheEdge();
        opened.close();
        if (Context.current().equals(CONTEXT)) {
          leaked++;
          opened = Context.root().makeCurrent();
        }
      }
      System.out.println(leaked);
    }

    @SuppressWarnings("MustBeClosedChecker")
    private static void open() {
      opened = CONTEXT.makeCurrent();
    }

    @SuppressWarnings("InfiniteRecursion")
    private static void openAtTheEdge() {
      try {
        openAtTheEdge();
      } catch (StackOverflowError e) {
        open();
      }
    }
  }

  @Test
  void aScopeThatHasTakenEffectIsReturned() {
    Jvm jvm = Jvm.app(Jdk.JDK17, Scopes.class).withOpenTelemetry().flags("-Xbatch");

    assertThat(jvm.run().assertSuccess().stdout()).isEqualTo("0\n");
  }

  @OnEachJdk
  void eachKernelThatRanHasReturnedAndTracingGoesOn(Jdk jdk) {
    Result result = Jvm.app(jdk, App.class).env("POCL_DEVICES", "basic").run().assertSuccess();

    List<String> counts = result.stdout().lines().toList();
    assertThat(counts.get(1)).isEqualTo(counts.get(0));
    // A java span whose end found no room is lost, and what was beneath it is counted.
    assertThat(result.notices()).allMatch(notice -> notice.contains("(no_parent, "));
    Span last = result.spans().named("CL.clSetKernelArg").single();
    assertThat(last.failed()).isTrue();
    assertThat(last.parent().name()).isEqualTo("batch");
  }
}
