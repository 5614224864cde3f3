package io.gpuspan.e2e.agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.jocl.CL;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A later JDK may rename any internal that the agent uses. Each must cost one feature at most. */
class JdkInternalsIT {
  static final class App {
    public static void main(String[] arguments) {
      CL.clFinish(Device.open().queue());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "registerShutdownHook, cannot end tracing last",
    "addEnableNativeAccess, cannot give gpuspan native access"
  })
  void anotherNameCostsOneFeature(String internal, String notice) throws IOException {
    Result result =
        Jvm.app(Jdk.JDK25, App.class)
            .flags("--patch-module=java.base=" + baseWithout(internal))
            .run()
            .assertSuccess();

    assertThat(result.notices()).singleElement().asString().contains(notice);
    Span finish = result.spans().assertContract().layer("api").named("clFinish").single();
    assertThat(finish.parent().layer()).isEqualTo("java");
  }

  /** Copies the classes that have the name, with another one of the same length in its place. */
  private static Path baseWithout(String name) throws IOException {
    Path patch = Folders.fresh("java.base");
    Map<String, String> home = Map.of("java.home", Jdk.JDK25.home().toString());
    try (FileSystem image = FileSystems.newFileSystem(URI.create("jrt:/"), home);
        Stream<Path> files = Files.walk(image.getPath("/modules/java.base"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String bytes = new String(Files.readAllBytes(file), ISO_8859_1);
        if (bytes.contains(name)) {
          Path copy = patch.resolve(file.subpath(2, file.getNameCount()).toString());
          Files.createDirectories(copy.getParent());
          Files.writeString(copy, bytes.replace(name, "x" + name.substring(1)), ISO_8859_1);
        }
      }
    }
    return patch;
  }
}
