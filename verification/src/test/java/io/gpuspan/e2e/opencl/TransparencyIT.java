package io.gpuspan.e2e.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;

/** The application cannot tell that it is traced. */
class TransparencyIT {
  @OnEachJdk
  void answersEnvironmentAndExitStatusAreTheSame(Jdk jdk) {
    String[] steps = {"answers", "showEnvironment", "awaitInput", "exitWith7"};
    Result bare = Libraries.nativeApp(jdk, steps).withoutAgent().run().assertExit(7);
    Result traced = Libraries.runUntilExported(Libraries.nativeApp(jdk, steps), 10).assertExit(7);

    assertThat(traced.stdout())
        .contains("time != 0 = 0", "time != 0 = 1", "PATH=")
        .isEqualTo(bare.stdout());
    assertThat(traced.notices()).isEmpty();
    assertThat(traced.spans().assertContract().layer("device").named("nothing")).hasSize(10);
  }

  @OnEachJdk
  void theJvmAndTheRuntimeEachKeepTheirSignals(Jdk jdk) {
    Result result = Libraries.nativeApp(jdk, "buildAndDivideInAKernel", "divideInJava").run();

    assertThat(result.assertSuccess().stdout()).isEqualTo("/ by zero\n");
  }

  @OnEachJdk
  void aHaltKeepsItsStatus(Jdk jdk) {
    Libraries.nativeApp(jdk, "manyLaunches", "haltWith9").run().assertExit(9);
  }

  @OnEachJdk
  void havingNoPlatformGetsOneLine(Jdk jdk) {
    Jvm jvm = Libraries.nativeApp(jdk, "noPlatform");
    Result result = jvm.env("OCL_ICD_VENDORS", Folders.fresh("no-vendors")).run().assertSuccess();

    assertThat(result.stdout().lines()).hasSize(3).allMatch(line -> line.endsWith("= -1001"));
    assertThat(result.notices()).singleElement().asString().contains("no OpenCL platform");
  }
}
