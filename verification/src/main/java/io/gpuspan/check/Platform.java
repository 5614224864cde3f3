package io.gpuspan.check;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One vendor's driver for one API.
 *
 * @param id tells its files from those of others
 * @param environment hides all other OpenCL drivers from a child, since the loader would start each
 *     of them, and one that crashes or hangs would fail them all
 */
record Platform(String api, String id, String title, Map<String, String> environment) {
  static final Platform CUDA = new Platform("cuda", "cuda", "cuda", Map.of());
  static final Platform WITH_CUPTI = new Platform("cuda", "cupti", "cuda with CUPTI", Map.of());

  /** Returns those that may be installed. It makes a folder within {@code work} for each ICD. */
  static List<Platform> of(String api, Path work) throws IOException {
    if (api.equals("cuda")) {
      return List.of(CUDA, WITH_CUPTI);
    }
    List<Platform> platforms = new ArrayList<>();
    for (Path icd : api.equals("opencl") ? icds() : List.<Path>of()) {
      String id = api + platforms.size();
      Path vendors = Files.createDirectory(work.resolve(id + "-vendors"));
      Files.createSymbolicLink(vendors.resolve(icd.getFileName()), icd.toAbsolutePath());
      String title = api + " (" + icd.getFileName() + ")";
      platforms.add(new Platform(api, id, title, Map.of("OCL_ICD_VENDORS", vendors + "/")));
    }
    return platforms.isEmpty() ? List.of(new Platform(api, api, api, Map.of())) : platforms;
  }

  /** Returns none if the user has chosen the drivers in some other way than by a folder. */
  private static List<Path> icds() throws IOException {
    Map<String, String> variables = System.getenv();
    String usual = variables.getOrDefault("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
    Path vendors = Path.of(variables.getOrDefault("OCL_ICD_VENDORS", usual));
    if (variables.containsKey("OCL_ICD_FILENAMES") || !Files.isDirectory(vendors)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(vendors)) {
      return files.filter(file -> file.toString().endsWith(".icd")).sorted().toList();
    }
  }
}
