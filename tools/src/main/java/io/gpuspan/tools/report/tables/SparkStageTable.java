package io.gpuspan.tools.report.tables;

import static io.gpuspan.tools.report.figures.Column.APP;
import static io.gpuspan.tools.report.figures.Column.BYTES;
import static io.gpuspan.tools.report.figures.Column.GPU_TIME;
import static io.gpuspan.tools.report.figures.Column.LAUNCHES;
import static io.gpuspan.tools.report.figures.Column.MEDIAN_TASK;
import static io.gpuspan.tools.report.figures.Column.RETRIES;
import static io.gpuspan.tools.report.figures.Column.SITE;
import static io.gpuspan.tools.report.figures.Column.SLOWEST_EXECUTOR;
import static io.gpuspan.tools.report.figures.Column.SLOWEST_PARTITION;
import static io.gpuspan.tools.report.figures.Column.SLOWEST_TASK;
import static io.gpuspan.tools.report.figures.Column.SLOWEST_TIME;
import static io.gpuspan.tools.report.figures.Column.STAGE;
import static io.gpuspan.tools.report.figures.Column.STAGE_ATTEMPT;
import static io.gpuspan.tools.report.figures.Column.STRAGGLER;
import static io.gpuspan.tools.report.figures.Column.TASKS;
import static java.util.stream.Collectors.joining;

import io.gpuspan.tools.report.spark.SparkWork;
import io.gpuspan.tools.report.spark.Stage;
import io.gpuspan.tools.report.spark.Straggler;
import io.gpuspan.tools.report.spark.Task;
import io.gpuspan.tools.report.spark.Workload;
import io.gpuspan.tools.report.tables.Table.Row;
import io.gpuspan.tools.report.totals.AllWork;
import java.util.List;

/** One row for each attempt at a Spark stage: its GPU time, and how its tasks share that. */
public final class SparkStageTable implements TableBuilder {
  private final SparkWork work;
  private final AllWork allWork;

  public SparkStageTable(SparkWork work, AllWork allWork) {
    this.work = work;
    this.allWork = allWork;
  }

  @Override
  public Table finish(List<String> notes) {
    notes.addAll(work.notes(allWork.totals()));
    return Table.of(
        "stages",
        "Spark stages",
        List.of(
            APP,
            STAGE,
            STAGE_ATTEMPT,
            SITE,
            TASKS,
            RETRIES,
            LAUNCHES,
            BYTES,
            GPU_TIME,
            MEDIAN_TASK,
            SLOWEST_TIME,
            SLOWEST_TASK,
            SLOWEST_PARTITION,
            SLOWEST_EXECUTOR,
            STRAGGLER),
        work.stages().stream().map(SparkStageTable::row));
  }

  private static Row row(Stage stage) {
    Row row =
        new Row()
            .with(APP, stage.id.app())
            .with(STAGE, stage.id.stage())
            .with(STAGE_ATTEMPT, stage.id.attempt())
            .with(SITE, stage.example.site())
            .with(LAUNCHES, stage.totals.launches())
            .with(BYTES, stage.totals.copyBytes())
            .with(GPU_TIME, stage.totals.deviceNs());
    List<Task> attempts = stage.attempts();
    if (!attempts.isEmpty()) {
      row.with(TASKS, (long) attempts.size())
          .with(RETRIES, attempts.stream().filter(task -> task.id.attempt() > 0).count());
    }
    List<Task> tasks = stage.byGpuTime();
    if (tasks.isEmpty()) {
      return row;
    }
    Task slowest = tasks.get(tasks.size() - 1);
    String stragglers = Straggler.in(stage).stream().map(Straggler::culprit).collect(joining(", "));
    return row.with(MEDIAN_TASK, Workload.median(tasks).deviceNs())
        .with(SLOWEST_TIME, slowest.deviceNs())
        .with(SLOWEST_TASK, slowest.id.task())
        .with(SLOWEST_PARTITION, slowest.id.partition())
        .with(SLOWEST_EXECUTOR, slowest.executor.id)
        .with(STRAGGLER, stragglers.isEmpty() ? null : stragglers);
  }
}
