package io.gpuspan.tools.report;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Libraries;
import io.gpuspan.model.Units;
import io.gpuspan.tools.report.figures.SourceLine;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Moves a span's line out of a helper, to the first frame of its stack that is in none. */
final class HelperSkipper {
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
    String stack = callers != null ? callers : Objects.toString(old.get(Keys.STACK_TRACE), "");
    Iterator<SourceLine> frames = SourceLine.inStack(stack).iterator();
    for (boolean isPastLine = callers != null; frames.hasNext(); ) {
      SourceLine frame = frames.next();
      String caller = Objects.requireNonNull(frame.function());
      if (isPastLine && !helpers.contain(caller) && !runtimes.contain(caller)) {
        return event.withAttributes(at(frame, old));
      }
      isPastLine |= caller.equals(function);
    }
    withoutCaller++;
    return event;
  }

  private static Attributes at(SourceLine frame, Attributes old) {
    Attributes.Builder moved =
        Attributes.builder()
            .put(Keys.CODE_FUNCTION, frame.function())
            .put(Keys.CODE_FILE, frame.file())
            .put(Keys.CODE_LINE, frame.line());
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
