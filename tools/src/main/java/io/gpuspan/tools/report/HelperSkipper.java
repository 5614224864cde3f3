package io.gpuspan.tools.report;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Libraries;
import io.gpuspan.model.Units;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Moves a span's line out of a helper, to the first frame of its stack that is in none. */
final class HelperSkipper {
  /** A stall's stack is the JDK's own text, which may name a loader and a module first. */
  private static final Pattern FRAME =
      Pattern.compile(
          "^\\tat (?:[^(\\n]*/)?([^(/\\n]+)\\(([^:)\\n]*)(?::(\\d{1,9}))?\\)$", Pattern.MULTILINE);

  private static final Set<AttributeKey<?>> LINE =
      Set.of(Keys.CODE_FUNCTION, Keys.CODE_FILE, Keys.CODE_LINE);

  private final Libraries helpers;
  private final Libraries runtimes = new Libraries(Libraries.RUNTIMES);
  private long withoutCaller;

  HelperSkipper(List<String> helpers) {
    this.helpers = new Libraries(helpers);
  }

  boolean isHelper(String function) {
    return helpers.contain(function);
  }

  Event apply(Event event) {
    Attributes old = event.attributes();
    String function = helpers.names().isEmpty() ? null : old.get(Keys.CODE_FUNCTION);
    if (function == null || !helpers.contain(function)) {
      return event;
    }
    String callers = old.get(Keys.CALLERS);
    Matcher frame =
        FRAME.matcher(callers != null ? callers : Objects.toString(old.get(Keys.STACK_TRACE), ""));
    for (boolean isPastLine = callers != null; frame.find(); ) {
      String caller = frame.group(1);
      if (isPastLine && !helpers.contain(caller) && !runtimes.contain(caller)) {
        return event.withAttributes(at(frame, old));
      }
      isPastLine |= caller.equals(function);
    }
    withoutCaller++;
    return event;
  }

  private static Attributes at(Matcher frame, Attributes old) {
    Attributes.Builder moved =
        Attributes.builder()
            .put(Keys.CODE_FUNCTION, frame.group(1))
            .put(Keys.CODE_FILE, frame.group(2).equals("Unknown Source") ? null : frame.group(2))
            .put(Keys.CODE_LINE, frame.group(3) == null ? null : Long.valueOf(frame.group(3)));
    old.forEach((key, value) -> moved.add(key, LINE.contains(key) ? null : value));
    return moved.build();
  }

  void addNote(List<String> notes) {
    if (withoutCaller > 0) {
      notes.add(
          "For %s the trace has no caller outside --libraries, so the line is the helper's. With the agent's option libraries=, every call has the caller's."
              .formatted(Units.count(withoutCaller, "span", "spans")));
    }
  }
}
