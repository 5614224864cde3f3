package io.gpuspan.tools.report.findings;

import io.gpuspan.tools.report.spans.Analysis;
import java.util.List;

/** Looks for one kind of problem. Work of different processes is never added together. */
public interface Detector extends Analysis {
  /** Returns what was found, each with what is at stake. */
  List<Finding> finish();

  /** Whether its findings only save time, and so are shown only if that is worth it. */
  default boolean isAboutSpeed() {
    return false;
  }
}
