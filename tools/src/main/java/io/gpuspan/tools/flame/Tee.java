package io.gpuspan.tools.flame;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.RequestRecord;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.tools.read.run.ApplicationSpan;
import io.gpuspan.tools.read.run.MetricPoint;
import io.gpuspan.tools.read.run.RunSink;
import io.gpuspan.tools.read.run.Window;
import java.io.IOException;
import java.util.List;

/** Lets a flame graph be made while another sink reads the input, which may be a pipe. */
public record Tee(RunSink sink, FlameSink flames) implements RunSink {
  @Override
  public void resource(Attributes resource) throws IOException {
    sink.resource(resource);
    flames.resource(resource);
  }

  @Override
  public void accept(Event event) throws IOException {
    sink.accept(event);
    flames.accept(event);
  }

  @Override
  public void applicationSpan(ApplicationSpan span) throws IOException {
    sink.applicationSpan(span);
  }

  @Override
  public void requests(Attributes resource, List<RequestRecord> records) throws IOException {
    sink.requests(resource, records);
  }

  @Override
  public void metric(MetricPoint point) throws IOException {
    sink.metric(point);
    flames.metric(point);
  }

  @Override
  public void interval(Attributes resource, Interval interval) throws IOException {
    sink.interval(resource, interval);
    flames.interval(resource, interval);
  }

  @Override
  public void coversOnly(Window window) throws IOException {
    sink.coversOnly(window);
    flames.coversOnly(window);
  }

  @Override
  public void readInPart(String note) throws IOException {
    sink.readInPart(note);
  }

  @Override
  public void onlyRecordsFollow() throws IOException {
    sink.onlyRecordsFollow();
  }

  @Override
  public void finish() throws IOException {
    sink.finish();
  }
}
