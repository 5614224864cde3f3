package io.gpuspan.agent.instrument;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuspan.model.CallSite;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a class's SourceDebugExtension (JSR 45), in which Kotlin says where inlined code is
 * written. jvm/source_map.c does the same for the frames of stacks.
 */
final class SourceMap {
  private SourceMap() {}

  /**
   * Returns the first stratum of a class file's map, or "". Each Kotlin class comes through here,
   * so it only looks for the last text that begins like one: the attribute lies near the end.
   */
  static String in(byte[] file) {
    String bytes = new String(file, ISO_8859_1);
    int start = bytes.lastIndexOf("SMAP\n");
    int lines = start < 0 ? -1 : bytes.indexOf("\n*L\n", start);
    int end = lines < 0 ? -1 : bytes.indexOf("\n*", lines + 1);
    return end < 0 ? "" : new String(file, start, end - start, UTF_8);
  }

  /** Returns where the line is written, by the map's first stratum. */
  static CallSite apply(@Nullable String map, CallSite site) {
    int files = map == null ? -1 : map.indexOf("\n*F\n");
    int lines = map == null ? -1 : map.indexOf("\n*L\n");
    if (map == null || files < 0 || lines < files) {
      return site;
    }
    // SOURCE_LINE#FILE,COUNT:LINE,STEP
    Matcher row =
        Pattern.compile("\\G\n(N)(?:#(N))?(?:,(N))?:(N)(?:,(N))?".replace("N", "\\d{1,9}"))
            .matcher(map.substring(lines + 3));
    for (long id = 0; row.find(); ) {
      id = number(row, 2, id);
      long offset = site.line() - number(row, 4, 0);
      long step = number(row, 5, 1);
      if (offset >= 0 && offset < number(row, 3, 1) * step) {
        Matcher file =
            Pattern.compile("\n(?:\\+ )?" + id + " (.*)").matcher(map).region(files, lines);
        int line = (int) (number(row, 1, 0) + offset / step);
        return file.find() ? new CallSite(site.function(), file.group(1), line) : site;
      }
    }
    return site;
  }

  private static long number(Matcher row, int group, long otherwise) {
    String digits = row.group(group);
    return digits == null ? otherwise : Long.parseLong(digits);
  }
}
