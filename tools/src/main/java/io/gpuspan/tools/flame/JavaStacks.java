package io.gpuspan.tools.flame;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.Keys;
import io.gpuspan.tools.report.figures.SourceLine;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads what a span says of the Java code that made it: a stack, or a line and some callers. */
final class JavaStacks {
  private static final int MAX_REMEMBERED = 2_000;
  private static final int MAX_FRAMES = 128;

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
    SourceLine.inStack(text.callers)
        .limit(MAX_FRAMES - frames.size())
        .map(
            at ->
                Frame.inJava(
                    requireNonNull(at.function()), at.file(), requireNonNullElse(at.line(), 0L)))
        .forEach(frames::add);
    Collections.reverse(frames);
    return frames;
  }
}
