package io.gpuspan.e2e.release;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.gpuspan.e2e.Folders;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

final class PackagedJar {
  private PackagedJar() {}

  /** Returns the project's own files under a folder of the jar, a character for each byte. */
  static Map<String, String> contents(String folder) throws IOException {
    Map<String, String> files = new TreeMap<>();
    try (ZipFile jar = new ZipFile(Folders.AGENT_JAR.toFile())) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().startsWith(folder) && !entry.getName().contains("/shaded/")) {
          files.put(
              entry.getName().substring(folder.length()),
              new String(jar.getInputStream(entry).readAllBytes(), ISO_8859_1));
        }
      }
    }
    return files;
  }
}
