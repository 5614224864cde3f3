package io.gpuspan.exporter.batch;

import io.gpuspan.hooks.record.MetricPoint;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.RecordedBatch;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ObjLongConsumer;

/** Answers the questions that come with a batch or a metric. Its texts are Java's symbols. */
public final class MadeUpSource implements RecordSource {
  public final List<MetricPoint> points = new ArrayList<>();
  final List<Pause> pauses = new ArrayList<>();
  final Set<String> excluded = new HashSet<>();

  @Override
  public List<MetricPoint> metrics() {
    return points;
  }

  @Override
  public List<Pause> pausesWithin(long start, long end) {
    return List.copyOf(pauses);
  }

  @Override
  public void excludeKernel(int kernel) {
    excluded.add(text(kernel));
  }

  @Override
  public Field field(int key) {
    return new Field("field." + key, Field.Type.STRING);
  }

  @Override
  public void collect() {
    throw new UnsupportedOperationException();
  }

  @Override
  public RecordedBatch next(long overdue) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean windDown() {
    throw new UnsupportedOperationException();
  }

  @Override
  public RecordedBatch nextUnfinished() {
    throw new UnsupportedOperationException();
  }

  @Override
  public long spansLeftOut() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void losses(ObjLongConsumer<String> totals) {
    throw new UnsupportedOperationException();
  }
}
