package io.gpuspan.e2e.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;

/** Finds the java spans that an application labelled with {@link Lines}. */
record Labelled(Spans spans) {
  Spans all(String label) {
    return spans.layer("java").where(span -> span.text("thread.name").startsWith(label + ":"));
  }

  /** Returns the only outermost span, having checked its line. */
  Span one(String label) {
    Span span =
        all(label).where(s -> !s.hasParent() || !"java".equals(s.parent().layer())).single();
    assertThat(label + ":" + span.number("code.line.number")).isEqualTo(span.text("thread.name"));
    return span;
  }
}
