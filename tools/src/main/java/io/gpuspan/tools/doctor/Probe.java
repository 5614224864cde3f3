package io.gpuspan.tools.doctor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs in the child JVM: looks at one API through JNA, and runs a tiny kernel if it can. */
abstract class Probe {
  /** The subject of the check that says whether the kernel ran. */
  static final String KERNEL = "kernel";

  private static final int RTLD_LAZY = 1;

  // JNA unloads a library that is no longer referred to, which few drivers survive.
  private static final List<NativeLibrary> OPEN = new ArrayList<>();

  /** A function of the API returned an error. */
  static final class CallFailed extends Exception {
    private static final long serialVersionUID = 1;

    CallFailed(String function, Object error) {
      super(function + " returned " + error);
    }
  }

  final CheckFile findings;

  Probe(CheckFile findings) {
    this.findings = findings;
  }

  abstract void examine() throws CallFailed, IOException;

  final void run() {
    try {
      examine();
    } catch (CallFailed | IOException | UnsatisfiedLinkError e) {
      String advice = "The runtime itself fails. Check it with the vendor's own tools.";
      findings.add(Check.fail(KERNEL, String.valueOf(e.getMessage()), advice));
    }
  }

  /** Loads the first of these libraries that exists, or else reports why there is none. */
  final Optional<NativeLibrary> load(String subject, List<String> names, String advice) {
    for (String name : names) {
      try {
        return Optional.of(open(name));
      } catch (UnsatisfiedLinkError e) {
        if (!reason(e).startsWith(name + ":")) {
          String fact = name + " cannot be loaded: " + reason(e);
          findings.add(Check.warn(subject, fact, "Reinstall it, or fix LD_LIBRARY_PATH."));
          return Optional.empty();
        }
      }
    }
    findings.add(Check.none(subject, names.get(0) + " was not found", advice));
    return Optional.empty();
  }

  /** JNA's own way would share the library's symbols with all others, and two drivers can clash. */
  static NativeLibrary open(String name) {
    NativeLibrary library =
        NativeLibrary.getInstance(name, Map.of(Library.OPTION_OPEN_FLAGS, RTLD_LAZY));
    OPEN.add(library);
    return library;
  }

  /** JNA's first line repeats the name, and its second is what the dynamic loader said. */
  static String reason(UnsatisfiedLinkError e) {
    String message = String.valueOf(e.getMessage());
    return message.lines().skip(1).findFirst().orElse(message);
  }

  /** Returns the real path, which shows the version, of a loaded library such as "libcuda". */
  static Optional<String> loaded(String stem) {
    try {
      return Files.readAllLines(Path.of("/proc/self/maps"), ISO_8859_1).stream()
          .filter(line -> line.contains("/" + stem + ".so"))
          .map(line -> line.substring(line.indexOf('/')))
          .findFirst();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static int call(NativeLibrary library, String function, @Nullable Object... arguments) {
    return library.getFunction(function).invokeInt(arguments);
  }
}
