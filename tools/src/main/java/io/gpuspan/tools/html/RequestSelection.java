package io.gpuspan.tools.html;

import io.gpuspan.model.TraceIds;
import io.gpuspan.tools.read.run.ApplicationSpan;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.requests.Request;
import io.gpuspan.tools.report.tables.Table;
import io.gpuspan.tools.sort.ExternalSorter;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/**
 * Chooses the application's spans for the page: those of traces with GPU work, and those that the
 * report names. That is known only at the end of the input, so until then they wait in a file.
 */
final class RequestSelection {
  /** The most characters of their attributes on a page. */
  private static final int MAX_TEXT = 50_000_000;

  private final ExternalSorter<RequestSpan> waiting = new ExternalSorter<>(new RequestSpan.Codec());

  /** Hashes, since the ids of a full page's traces would take a quarter of the heap. */
  private final LongStream.Builder gpuTraces = LongStream.builder();

  private final LongStream.Builder writtenSpans = LongStream.builder();
  private long written;
  private long text;
  private long leftOut;

  void add(ApplicationSpan span) throws IOException {
    waiting.add(RequestSpan.of(span));
  }

  void noteGpuWork(String traceId) {
    gpuTraces.add(TraceIds.hash(traceId));
  }

  /**
   * Writes as many as there is room for, and returns how many more were chosen. A request that a
   * table names is written even to a full page, so that its row leads somewhere.
   */
  long write(SpanEncoder encoder, List<Table> tables, int room) throws IOException {
    long[] withGpuWork = gpuTraces.build().sorted().toArray();
    Set<String> named = tracesNamedIn(tables);
    try (waiting) {
      waiting.drainTo(
          span -> {
            boolean isNamed = named.contains(span.traceId());
            if (!isNamed && Arrays.binarySearch(withGpuWork, TraceIds.hash(span.traceId())) < 0) {
              return;
            }
            if ((written < room && text < MAX_TEXT) || (isNamed && span.isEntry())) {
              written++;
              text += span.attributes().values().stream().mapToInt(String::length).sum();
              encoder.write(span);
              writtenSpans.add(hash(span.traceId(), span.id()));
            } else {
              leftOut++;
            }
          });
    }
    return leftOut;
  }

  /** Call it once, after {@link #write}. */
  Predicate<Request> onThePage() {
    long[] hashes = writtenSpans.build().sorted().toArray();
    return request -> Arrays.binarySearch(hashes, hash(request.traceId(), request.spanId())) >= 0;
  }

  private static long hash(String traceId, long spanId) {
    return TraceIds.mix(TraceIds.hash(traceId)) + spanId;
  }

  private static Set<String> tracesNamedIn(List<Table> tables) {
    Set<String> traces = new HashSet<>();
    for (Table table : tables) {
      for (Table.Row row : table.rows()) {
        if (row.get(Column.TRACE_ID) instanceof String trace) {
          traces.add(trace);
        }
      }
    }
    return traces;
  }
}
