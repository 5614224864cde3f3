package io.gpuspan.tools.html;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.RequestRecord;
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
import org.jspecify.annotations.Nullable;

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

  /** Those that are written before the first of the agent's requests, once that has come. */
  private long @Nullable [] ofApplication;

  private final LongStream.Builder writtenOfApplication = LongStream.builder();
  private long lastOfAgent;
  private long written;
  private int innerSpans;
  private long text;
  private long leftOut;

  void add(ApplicationSpan span) throws IOException {
    waiting.add(RequestSpan.of(span));
  }

  /** A span with GPU work has a GPU span, so a page needs no more of those than it has spans. */
  void add(Attributes resource, List<RequestRecord> records, SpanEncoder encoder)
      throws IOException {
    for (RequestRecord record : records) {
      if (record instanceof RequestRecord.Ended request) {
        add(ApplicationSpan.of(resource, request));
      } else if (record instanceof RequestRecord.Inner inner && innerSpans < HtmlWriter.MAX_SPANS) {
        innerSpans++;
        encoder.write(inner);
      }
    }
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
            if (span.isFromAgent() && isRepeat(span)) {
              return;
            }
            if ((written < room && text < MAX_TEXT) || (isNamed && span.isEntry())) {
              written++;
              text += span.attributes().values().stream().mapToInt(String::length).sum();
              encoder.write(span);
              writtenSpans.add(hash(span.traceId(), span.id()));
              if (!span.isFromAgent()) {
                writtenOfApplication.add(hash(span.traceId(), span.id()));
              }
            } else {
              leftOut++;
            }
          });
    }
    return leftOut;
  }

  /** The sort has put the agent's requests last, and those that are alike side by side. */
  private boolean isRepeat(RequestSpan span) {
    if (ofApplication == null) {
      ofApplication = writtenOfApplication.build().sorted().toArray();
    }
    long before = lastOfAgent;
    lastOfAgent = hash(span.traceId(), span.id());
    return lastOfAgent == before || Arrays.binarySearch(ofApplication, lastOfAgent) >= 0;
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
