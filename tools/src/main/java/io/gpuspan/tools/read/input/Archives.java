package io.gpuspan.tools.read.input;

import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Recognises the compressions that the JDK cannot undo as a stream, to say what to do instead. */
final class Archives {
  static final int MAGIC_BYTES = 10;

  private record Kind(String name, String magic, String command) {}

  private static final List<Kind> KINDS =
      List.of(
          new Kind("zstd", "28b52ffd|502a4d18", "zstd -dc"),
          new Kind("xz", "fd377a585a00", "xz -dc"),
          new Kind("bzip2", "425a683.314159265359", "bzip2 -dc"),
          new Kind("lz4", "04224d18", "lz4 -dc"),
          new Kind("zip", "504b0304", "unzip -p"));

  private Archives() {}

  /** Returns why a file that starts with these bytes is refused, or null if it is no archive. */
  static @Nullable String refusal(byte[] start) {
    String hex = HexFormat.of().formatHex(start);
    // The Collector's file exporter puts a length before each frame, which zstd does not expect.
    if (hex.startsWith("28b52ffd", 2 * Integer.BYTES)) {
      return "is compressed with zstd, which gpuspan does not read; have the Collector's file"
          + " exporter write it without compression";
    }
    for (Kind kind : KINDS) {
      if (Pattern.compile(kind.magic()).matcher(hex).lookingAt()) {
        return "is compressed with %s, which gpuspan does not read; give what %s makes of it"
            .formatted(kind.name(), kind.command());
      }
    }
    return null;
  }
}
