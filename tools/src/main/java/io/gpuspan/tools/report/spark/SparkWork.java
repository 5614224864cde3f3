package io.gpuspan.tools.report.spark;

import static java.util.stream.Collectors.toSet;

import io.gpuspan.model.Layer;
import io.gpuspan.model.Units;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.figures.Sums;
import io.gpuspan.tools.report.spans.Analysis;
import io.gpuspan.tools.report.spans.ProcessKey;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.spans.SparkTaskId;
import io.gpuspan.tools.report.totals.Totals;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Files each span of a Spark task under its stage, its task and its executor. */
@Sees({Layer.BATCH, Layer.JAVA, Layer.API, Layer.DEVICE})
public final class SparkWork implements Analysis {
  private static final int MAX_TASKS = 100_000;

  private final Map<Stage.Id, Stage> stages = new LinkedHashMap<>();
  private final Map<ExecutorId, Executor> executors = new LinkedHashMap<>();
  private int tasks;
  private long spansLeftOut;

  private record ExecutorId(String app, String executor) {}

  @Override
  public void accept(ReportSpan span) {
    SparkTaskId id = span.sparkTask;
    if (id == null || span.incident != null) {
      return;
    }
    Stage.Id stageId = new Stage.Id(id.app(), id.stage(), id.stageAttempt());
    ExecutorId executorId = new ExecutorId(id.app(), id.executor());
    if (!hasRoom(stages, stageId) || !hasRoom(executors, executorId)) {
      spansLeftOut++;
      return;
    }
    Stage stage = stages.computeIfAbsent(stageId, Stage::new);
    Executor executor =
        executors.computeIfAbsent(executorId, key -> new Executor(key.app, key.executor, span.run));
    stage.totals.add(span);
    executor.totals.add(span);
    if (span.layer == Layer.DEVICE) {
      stage.example.add(span);
    }
    Task task = stage.tasks.get(id.task());
    if (task == null && tasks == MAX_TASKS) {
      stage.lacksTasks = true;
      return;
    }
    if (task == null) {
      task = new Task(id, executor);
      stage.tasks.put(id.task(), task);
      tasks++;
      executor.tasks++;
    }
    task.add(span);
  }

  public Collection<Stage> stages() {
    return stages.values();
  }

  public Collection<Executor> executors() {
    return executors.values();
  }

  /** Returns what the reader must know to trust the figures, given the totals of a sampled run. */
  public List<String> notes(@Nullable Totals totals) {
    List<String> notes = new ArrayList<>();
    long all = totals == null ? 0 : launchesOfExecutors(totals);
    long missing =
        all - executors().stream().map(one -> one.totals.launches).reduce(0L, Sums::plus);
    if (executors().stream().anyMatch(executor -> !executor.process.summarises())) {
      notes.add(
          "With sample=off, Spark's stages have only the work that was kept, so their tasks are not"
              + " compared.");
    } else if (missing > all / 100) {
      notes.add(
          "Spark's stages lack %s of the executors' %s. Those were outside any task, or in a span that the application did not sample, or their spans were dropped."
              .formatted(Units.count(missing), Units.count(all, "launch", "launches")));
    } else if (executors().stream().anyMatch(executor -> executor.process.sampled())) {
      notes.add("Spark's stages and executors also include the work that was left out.");
    }
    long partlyTimed =
        stages().stream().filter(s -> s.totals.isTimed && s.totals.lacksTime).count();
    if (!stages.isEmpty() && stages().stream().noneMatch(stage -> stage.totals.isTimed)) {
      notes.add("Spark's stages have no GPU time, because there are no times from the device.");
    } else if (partlyTimed > 0) {
      notes.add(
          "In %s, some work was not timed. There the GPU time is too low, and tasks are not compared."
              .formatted(Units.count(partlyTimed, "Spark stage", "Spark stages")));
    }
    if (stages().stream().anyMatch(stage -> stage.lacksTasks)) {
      notes.add(
          "Only the first %s Spark tasks are counted and compared. The GPU time has them all."
              .formatted(Units.count(MAX_TASKS)));
    }
    if (spansLeftOut > 0) {
      notes.add(
          "Only the first %s Spark stages and executors are listed, which leaves out %s."
              .formatted(
                  Units.count(BoundedGroups.LIMIT), Units.count(spansLeftOut, "span", "spans")));
    }
    return notes;
  }

  private long launchesOfExecutors(Totals totals) {
    Set<ProcessKey> processes = executors().stream().map(one -> one.process.key).collect(toSet());
    return totals.all(key -> key.isLaunch() && processes.contains(key.process())).count();
  }

  private static <K> boolean hasRoom(Map<K, ?> groups, K key) {
    return groups.size() < BoundedGroups.LIMIT || groups.containsKey(key);
  }
}
