package io.gpuspan.tools.doctor;

import io.gpuspan.model.Notices;
import java.util.Locale;

/** One line of the doctor's report, and the advice beneath it, which may be empty. */
record Check(Verdict verdict, String subject, String fact, String advice) {
  /** {@code NONE} is something that is absent and need not be there. */
  enum Verdict {
    OK,
    NONE,
    WARN,
    FAIL
  }

  static Check ok(String subject, String fact) {
    return new Check(Verdict.OK, subject, fact, "");
  }

  static Check none(String subject, String fact, String advice) {
    return new Check(Verdict.NONE, subject, fact, advice);
  }

  static Check warn(String subject, String fact, String advice) {
    return new Check(Verdict.WARN, subject, fact, advice);
  }

  static Check fail(String subject, String fact, String advice) {
    return new Check(Verdict.FAIL, subject, fact, advice);
  }

  /** Drivers choose much of this text, so it is made safe for a terminal. */
  String format() {
    String label = verdict == Verdict.FAIL ? "FAIL" : verdict.name().toLowerCase(Locale.ROOT);
    String line = "  %-4s  %-14s  %s%n".formatted(label, subject, Notices.printable(fact));
    return advice.isEmpty() ? line : line + "%24s%s%n".formatted("", Notices.printable(advice));
  }
}
