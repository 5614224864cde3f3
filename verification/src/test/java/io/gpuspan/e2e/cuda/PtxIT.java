package io.gpuspan.e2e.cuda;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static jcuda.nvptxcompiler.JNvPTXCompiler.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import jcuda.nvptxcompiler.nvPTXCompilerHandle;
import org.junit.jupiter.api.Test;

/** The test double does not read PTX, so NVIDIA's compiler does, which needs no GPU. */
class PtxIT {
  static final class Compile {
    public static void main(String[] resources) throws IOException {
      for (String resource : resources) {
        byte[] ptx;
        try (InputStream in = Compile.class.getResourceAsStream(resource)) {
          ptx = (new String(in.readAllBytes(), US_ASCII) + "\0").getBytes(US_ASCII);
        }
        for (String gpu : List.of("sm_52", "sm_90")) {
          nvPTXCompilerHandle compiler = new nvPTXCompilerHandle();
          nvPTXCompilerCreate(compiler, ptx.length - 1, ptx);
          int status = nvPTXCompilerCompile(compiler, 1, new String[] {"--gpu-name=" + gpu});
          byte[] log = new byte[1 << 16];
          nvPTXCompilerGetErrorLog(compiler, log);
          System.out.println(status + new String(log, US_ASCII).trim());
        }
      }
    }
  }

  @Test
  void nvidiasCompilerAcceptsTheKernels() {
    Jvm jvm =
        Jvm.app(
            Jdk.JDK17, Compile.class, "/io/gpuspan/demo/saxpy.ptx", "/io/gpuspan/check/churn.ptx");
    Result result = jvm.withoutAgent().run().assertSuccess();

    assertThat(result.stdout().lines()).containsExactly("0", "0", "0", "0");
  }
}
