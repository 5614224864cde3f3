package io.gpuspan.tools.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuspan.tools.read.document.Database;
import io.gpuspan.tools.read.document.JsonDocument;
import io.gpuspan.tools.read.input.Lines;
import io.gpuspan.tools.read.input.LogFile;
import io.gpuspan.tools.read.kineto.KinetoTrace;
import io.gpuspan.tools.read.nsys.NsysExport;
import io.gpuspan.tools.read.otlp.OtlpJson;
import io.gpuspan.tools.read.rocprof.Rocpd;
import io.gpuspan.tools.read.rocprof.RocprofEvents;
import io.gpuspan.tools.read.rocprof.RocprofJson;
import io.gpuspan.tools.sort.ScratchFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;

/** Recognises and reads the formats that are not made of lines: JSON documents and databases. */
final class Profiles {
  private static final byte[] SQLITE = "SQLite format 3\0".getBytes(UTF_8);
  private static final byte[] NSYS_REPORT = "NVIDIA Tegra Profiler Report".getBytes(UTF_8);

  private Profiles() {}

  /** Returns false, having read nothing, if the input is none of them. */
  static boolean read(Path path, Lines input, LogFile file, OtlpJson otlp) throws IOException {
    InputStream database = input.bytesStartingWith(SQLITE);
    if (database != null) {
      readDatabase(path, input, database, file);
      return true;
    }
    if (input.bytesStartingWith(NSYS_REPORT) != null || input.name().endsWith(".nsys-rep")) {
      throw file.unusable(
          "is a report of Nsight Systems; give what nsys export --type sqlite makes of it");
    }
    Set<String> names = JsonDocument.firstNames(input);
    if (RocprofJson.isOne(names)) {
      file.beginProfile();
      JsonDocument.read(input, file, json -> RocprofJson.read(json, file));
    } else if (RocprofEvents.isOne(names, input)) {
      file.beginProfile();
      RocprofEvents.read(input, file);
    } else if (KinetoTrace.isOne(names)) {
      JsonDocument.read(input, file, json -> new KinetoTrace(file, file.beginProfile()).read(json));
    } else if (OtlpJson.isDocument(names, input)) {
      JsonDocument.read(input, file, json -> otlp.readDocument(json.parser()));
    } else {
      return false;
    }
    return true;
  }

  private static void readDatabase(Path path, Lines input, InputStream bytes, LogFile file)
      throws IOException {
    if (ModuleLayer.boot().findModule("java.sql").isEmpty()) {
      throw file.unusable("is an SQLite file, which needs a JVM that has the module java.sql");
    }
    if (input.isPlainFile()) {
      readDatabase(path, file);
      return;
    }
    Path copy = ScratchFile.create();
    try {
      try (OutputStream out = Files.newOutputStream(copy)) {
        bytes.transferTo(out);
      } catch (IOException e) {
        throw input.unreadable(e);
      }
      readDatabase(copy, file);
    } finally {
      Files.delete(copy);
    }
  }

  private static void readDatabase(Path path, LogFile file) throws IOException {
    try (Database database = Database.open(path, file)) {
      file.beginProfile();
      if (Rocpd.isOne(database)) {
        Rocpd.read(database, file);
      } else if (NsysExport.isOne(database)) {
        NsysExport.read(database, file);
      } else {
        throw file.unusable(
            "is an SQLite file, but neither Nsight Systems' export nor rocprofv3's");
      }
    }
  }
}
