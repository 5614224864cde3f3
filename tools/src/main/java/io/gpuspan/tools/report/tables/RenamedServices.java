package io.gpuspan.tools.report.tables;

import static java.util.Objects.requireNonNullElse;

import io.gpuspan.tools.report.spans.ProcessKey;
import java.util.HashMap;
import java.util.Map;

/** A process goes by its jar's name until its tracer is built, which may be after some GPU work. */
final class RenamedServices {
  private record Names(String first, String last) {}

  private final Map<ProcessKey, Names> processes = new HashMap<>();

  void see(ProcessKey process) {
    String name = requireNonNullElse(process.service(), "");
    processes.merge(process, new Names(name, name), (known, next) -> new Names(known.first, name));
  }

  /** Returns what each name became. One that became several stays as it is. */
  Map<String, String> lastNames() {
    Map<String, String> last = new HashMap<>();
    for (Names names : processes.values()) {
      last.merge(names.first, names.last, (one, other) -> one.equals(other) ? one : names.first);
    }
    return last;
  }
}
