package io.gpuspan.tools.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The files that name OpenCL drivers. The loader passes over a broken one without a word. */
final class IcdFiles {
  private IcdFiles() {}

  static List<Check> check(Map<String, String> environment) throws IOException {
    // As ocl-icd reads them: the second variable is a folder, a file or a name in the first.
    Path folder = Path.of(environment.getOrDefault("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors"));
    String chosen = environment.getOrDefault("OCL_ICD_VENDORS", "");
    if (chosen.endsWith(".icd")) {
      return List.of(check(folder.resolve(chosen)));
    }
    folder = chosen.isEmpty() ? folder : Path.of(chosen);
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(folder)) {
      List<Check> checks =
          files
              .filter(file -> file.toString().endsWith(".icd"))
              .sorted()
              .map(IcdFiles::check)
              .toList();
      return checks.isEmpty()
          ? List.of(Check.none("ICD", "no .icd file in " + folder, ""))
          : checks;
    }
  }

  private static Check check(Path file) {
    String library;
    try {
      library = new String(Files.readAllBytes(file), UTF_8).replaceFirst("\n$", "");
    } catch (IOException e) {
      return Check.warn("ICD", file + " cannot be read", "It must be readable by this user.");
    }
    if (library.isEmpty() || library.startsWith("\uFEFF") || !library.equals(library.strip())) {
      return Check.warn(
          "ICD",
          file + " is empty, or has spaces, a byte-order mark or a Windows line ending",
          "It must hold only the name of the driver's library.");
    }
    try {
      Probe.open(library);
      return Check.ok("ICD", file + ": " + library);
    } catch (UnsatisfiedLinkError e) {
      return Check.warn(
          "ICD", file + ": " + Probe.reason(e), "Reinstall that driver, or remove the file.");
    }
  }
}
