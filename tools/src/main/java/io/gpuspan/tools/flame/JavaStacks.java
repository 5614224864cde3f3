package io.gpuspan.tools.flame;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.Keys;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads what a span says of the Java code that made it: a stack, or a line and some callers. */
final class JavaStacks {
  private static final int MAX_REMEMBERED = 2_000;
  private static final int MAX_FRAMES = 128;

  /** The JDK's own text may name a loader and a module first. */
  private static final Pattern FRAME =
      Pattern.compile(
          "^\\tat (?:[^(\\n]*/)?([^(/\\n]+)\\(([^:)\\n]*)(?::(\\d{1,9}))?\\)$", Pattern.MULTILINE);

  private record Text(@Nullable Frame line, String callers) {}

  /** Many spans have the same, and each is held for a while. */
  private final Map<Text, List<Frame>> remembered = new HashMap<>();

  /** Returns the frames from the root, or none. */
  List<Frame> of(Attributes span) {
    String whole = span.get(Keys.STACK_TRACE);
    String function = span.get(Keys.CODE_FUNCTION);
    Text text;
    if (whole != null && !whole.isEmpty()) {
      text = new Text(null, whole);
    } else if (function != null) {
      Long line = span.get(Keys.CODE_LINE);
      String callers = span.get(Keys.CALLERS);
      text =
          new Text(
              Frame.inJava(function, span.get(Keys.CODE_FILE), line == null ? 0 : line),
              callers == null ? "" : callers);
    } else {
      return List.of();
    }
    if (remembered.size() == MAX_REMEMBERED) {
      remembered.clear();
    }
    return remembered.computeIfAbsent(text, JavaStacks::parse);
  }

  private static List<Frame> parse(Text text) {
    List<Frame> frames = new ArrayList<>();
    if (text.line != null) {
      frames.add(text.line);
    }
    for (Matcher at = FRAME.matcher(text.callers); frames.size() < MAX_FRAMES && at.find(); ) {
      String file = at.group(2).equals("Unknown Source") ? null : at.group(2);
      frames.add(
          Frame.inJava(at.group(1), file, at.group(3) == null ? 0 : Long.parseLong(at.group(3))));
    }
    Collections.reverse(frames);
    return frames;
  }
}
