package io.gpuspan.e2e.release;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.gpuspan.e2e.Folders;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

final class PackagedJar {
  private PackagedJar() {}

  /** Returns the project's own files under a folder of the jar, a character for each byte. */
  static Map<String, String> contents(String folder) throws IOException {
    Map<String, String> files = new TreeMap<>();
    try (InputStream jar = Files.newInputStream(Folders.AGENT_JAR)) {
      read(new ZipInputStream(jar), "%s", folder, files);
    }
    return files;
  }

  /** The classes of the inner zip get the names that they would have outside it. */
  private static void read(
      ZipInputStream zip, String format, String folder, Map<String, String> files)
      throws IOException {
    for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
      String name = format.formatted(entry.getName());
      if (name.equals("gpuspan/libraries.zip")) {
        read(new ZipInputStream(zip), "gpuspan/%sdata", folder, files);
      } else if (name.startsWith(folder) && !name.contains("/shaded/")) {
        files.put(name.substring(folder.length()), new String(zip.readAllBytes(), ISO_8859_1));
      }
    }
  }
}
