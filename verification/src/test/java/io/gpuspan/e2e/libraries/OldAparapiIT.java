package io.gpuspan.e2e.libraries;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.agent.AparapiApp;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Before aparapi-jni 1.4.3, Aparapi passes over every platform of OpenCL 3.0, such as PoCL. */
@Tag("libraries")
class OldAparapiIT {
  static final class App {
    public static void main(String[] arguments) {
      new AparapiApp.Twice().execute(64);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.4.1", "1.4.2"})
  void itsCallsAreSeenAndTheLineNamesTheCure(String version) {
    Result result =
        Jvm.app(Jdk.JDK17, App.class)
            .onlyClassPath(
                Folders.TARGET.resolve("test-classes"),
                Folders.installed("aparapi-jni-" + version).resolve("*"))
            .run()
            .assertSuccess();

    assertThat(result.notices())
        .singleElement()
        .asString()
        .contains("aparapi-jni " + version, "use aparapi-jni 1.4.3");
    assertThat(
            result
                .spans()
                .assertContract()
                .named("Twice.execute")
                .single()
                .text("gpu.fallback.reason"))
        .contains("OpenCL 2.1 or older");
    assertThat(result.spans().layer("driver").names())
        .anyMatch(name -> name.startsWith("load libpocl"));
  }
}
