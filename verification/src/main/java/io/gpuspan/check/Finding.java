package io.gpuspan.check;

import java.util.Locale;

/** One line of the report. */
record Finding(Verdict verdict, String subject, String detail) {
  enum Verdict {
    PASS,
    FAIL,
    /** Measured, but this machine allows no verdict. */
    NOTE,
    /** Does not apply here. */
    SKIP
  }

  static Finding of(Verdict verdict, String subject, String format, Object... values) {
    return new Finding(verdict, subject, String.format(Locale.ROOT, format, values));
  }

  static Finding of(boolean passed, String subject, String format, Object... values) {
    return of(passed ? Verdict.PASS : Verdict.FAIL, subject, format, values);
  }

  @Override
  public String toString() {
    return "  %s  %-9s %s".formatted(verdict, subject, detail.strip().replace("\n", "\n        "));
  }
}
