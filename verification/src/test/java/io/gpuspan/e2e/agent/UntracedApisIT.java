package io.gpuspan.e2e.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.PointerByReference;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.incident.Findings;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Mesa's lavapipe and EGL, and Level Zero's loader. */
class UntracedApisIT {
  static final class App {
    public static void main(String[] args) throws InterruptedException {
      work(args[0]);
    }

    static void work(String api) throws InterruptedException {
      switch (api) {
        case "Vulkan" -> System.out.println(vulkanDevices() > 0);
        case "OpenGL" -> call("libEGL.so.1", "eglGetDisplay", 0L);
        case "Level Zero" -> call("libze_loader.so.1", "zeInit", 0);
        default -> NativeLibrary.getInstance("libEGL.so.1").getFunction("eglGetDisplay");
      }
      Thread.sleep(1500);
    }

    private static int vulkanDevices() {
      Memory description = new Memory(64);
      description.clear();
      description.setInt(0, 1); // VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO
      PointerByReference instance = new PointerByReference();
      IntByReference count = new IntByReference();
      call("libvulkan.so.1", "vkCreateInstance", description, null, instance);
      call("libvulkan.so.1", "vkEnumeratePhysicalDevices", instance.getValue(), count, null);
      return count.getValue();
    }

    private static void call(String library, String function, Object... arguments) {
      NativeLibrary.getInstance(library).getFunction(function).invokeInt(arguments);
    }
  }

  private static Result run(String api) {
    return Jvm.app(Jdk.JDK17, App.class, api)
        .option("methods", App.class.getName() + "#work")
        .option("stall", "500ms")
        .option("recorder", "flight")
        .run()
        .assertSuccess();
  }

  @ParameterizedTest
  @CsvSource({"Vulkan, true", "OpenGL, ''", "Level Zero, ''"})
  void nothingIsClaimedAndEveryOutputSaysWhy(String api, String output) {
    Result result = run(api);

    assertThat(result.stdout().strip()).isEqualTo(output);
    assertThat(result.notices()).containsExactly("gpuspan: work through " + api + " is not traced");
    assertThat(result.spans().named("App.work").single().attributes())
        .doesNotContainKey("gpu.used");
    assertThat(result.spans().with("gpuspan.untraced_api", api)).hasSize(1);
    Path recorder = result.folder().resolve("flight");
    for (Path file : List.of(result.spansFile(), recorder)) {
      Findings report = Findings.in(file);
      assertThat(report.rows("findings")).isEmpty();
      assertThat(report.report().get("notes").toString()).contains("work through " + api);
    }
    assertThat(Jvm.command(Jdk.JDK17, "status", recorder).run().stdout())
        .contains("Not traced: " + api);
  }

  @Test
  void openGlWithoutAVendorsLibraryCanDoNoWork() {
    Result result = run("none");

    assertThat(result.notices()).isEmpty();
    assertThat(Findings.in(result.spansFile()).all("no_gpu_work")).hasSize(1);
  }
}
