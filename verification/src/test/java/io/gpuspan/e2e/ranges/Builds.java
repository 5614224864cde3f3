package io.gpuspan.e2e.ranges;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The builds of src/test/c/ranges, by the names that its Makefile gives them. */
final class Builds {
  static final String LOG = "marker_api_trace.csv";

  private static final Path BUILT = Folders.TARGET.resolve("ranges");

  static {
    Child.run("make", "-C", Folders.ROOT.resolve("verification/src/test/c"), "ranges")
        .assertSuccess();
  }

  private Builds() {}

  /** Runs {@link NamedWork} on PoCL alone. */
  static Jvm app(Jdk jdk, String library, String... steps) {
    Path file = BUILT.resolve("libnamed-" + library + ".so");
    return Jvm.app(jdk, NamedWork.class, Stream.concat(Stream.of(file), Stream.of(steps)).toArray())
        .withOpenTelemetry()
        .flags("--enable-native-access=ALL-UNNAMED")
        .env("OCL_ICD_VENDORS", "pocl.icd");
  }

  /** Makes a Java call of one of its methods. */
  static Jvm tracing(String method, Jvm jvm) {
    return jvm.option("methods", NamedWork.class.getName() + "#" + method);
  }

  /** Starts a stand-in for a profiler as the real one would be, to write {@link #LOG}. */
  static Jvm heardBy(String listener, Jvm jvm) {
    return jvm.env("RANGES_LOG", jvm.folder().resolve(LOG))
        .env(
            listener.startsWith("nvtx") ? "NVTX_INJECTION64_PATH" : "LD_PRELOAD",
            BUILT.resolve("liblistener-" + listener + ".so"));
  }

  static List<String> heard(Result result) {
    return Folders.read(result.folder().resolve(LOG)).lines().skip(1).toList();
  }
}
