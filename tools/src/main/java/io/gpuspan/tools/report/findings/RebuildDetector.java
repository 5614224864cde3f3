package io.gpuspan.tools.report.findings;

import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.TimingSource;
import io.gpuspan.tools.report.spans.TracedProcess;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds a program that one process builds again and again. */
public final class RebuildDetector implements Detector {
  private static final Finding.Kind KIND =
      new Finding.Kind("repeated_build", "The same program is built again and again");
  private static final String ADVICE =
      "Build the program once, keep it and its kernels, and pass what varies as kernel arguments."
          + " With Aparapi, reuse one Kernel object rather than making and disposing of one each"
          + " time.";
  private static final int MIN_BUILDS = 4;

  private final BoundedGroups<Key, Occurrences> builds = new BoundedGroups<>(Occurrences::new);

  /** A program is known by its hash or, on the Java layer alone, by its Aparapi class. */
  private record Program(TracedProcess run, @Nullable Long hash, @Nullable String kernel) {
    static Program of(ReportSpan span) {
      return new Program(span.run, span.programHash, span.programHash == null ? span.kernel : null);
    }
  }

  private record Key(Program program, @Nullable TimingSource vantage, String call) {}

  @Override
  public Set<Layer> layers() {
    return Set.of(Layer.JAVA, Layer.API);
  }

  @Override
  public void accept(ReportSpan span) {
    boolean identified =
        span.programHash != null
            || (span.kernel != null && TimingSource.of(span) == TimingSource.JAVA);
    if (span.operation == Operation.BUILD && span.error == null && identified) {
      builds.of(new Key(Program.of(span), TimingSource.of(span), span.name)).add(span);
    }
  }

  @Override
  public List<Finding> finish() {
    // Creating, compiling and linking are steps of one build; the costliest speaks for them all.
    Set<Program> reported = new HashSet<>();
    return Occurrences.costliestFirst(builds)
        .filter(calls -> calls.count >= MIN_BUILDS)
        .filter(calls -> calls.example().run.isBestView(calls.example()))
        .filter(calls -> reported.add(Program.of(calls.example())))
        .map(calls -> KIND.at(calls.example(), evidence(calls), ADVICE))
        .toList();
  }

  private static String evidence(Occurrences calls) {
    ReportSpan example = calls.example();
    String kernel = example.origin.kernel();
    return "%s built %s %s."
        .formatted(example.name, kernel != null ? kernel : "identical code", calls.describe());
  }
}
