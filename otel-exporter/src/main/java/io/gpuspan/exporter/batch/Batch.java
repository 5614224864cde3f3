package io.gpuspan.exporter.batch;

import io.gpuspan.exporter.sampling.Candidate;
import io.gpuspan.exporter.sampling.KernelFilter;
import io.gpuspan.exporter.sampling.Verdict;
import io.gpuspan.hooks.record.Records;
import io.gpuspan.model.Layer;
import io.gpuspan.model.TraceIds;
import org.jspecify.annotations.Nullable;

/** One thread's GPU work up to a synchronising call, as raw records. Instances are reused. */
final class Batch implements Candidate {
  private static final int MAX_KERNELS = 32;

  final RecordList records;
  private final KernelFilter filter;
  private final int[] kernels = new int[MAX_KERNELS];

  /** The id of its first outermost call. */
  long id;

  long wallOffset;
  long start;
  private long end;

  /** How many device records are still to come. */
  int pending;

  boolean closed;

  /** Its outermost call never returned, so the calls inside that hang from the batch. */
  boolean adoptsOrphans;

  /** Null until the sampler has been asked. */
  @Nullable Verdict verdict;

  /** How far the records have been exported, in words and in spans. */
  int handedOnWords;

  int handedOnSpans;

  /** An export queue had no room for a part of it. */
  boolean refused;

  // Its neighbours among the batches that wait for the device, oldest first.
  @Nullable Batch older;
  @Nullable Batch newer;

  private long traceHigh;
  private long traceLow;
  private long applicationSpan;
  private Parent parent = Parent.NONE;
  private int summarisedWords;
  private int kernelCount;
  private boolean sawFilteredKernel;
  private long longestDeviceNs;
  private boolean failed;
  private boolean fellBack;

  Batch(RecordList.Usage usage, KernelFilter filter) {
    this.records = new RecordList(usage);
    this.filter = filter;
  }

  /** Begins anew, in the trace of the call at {@code words[at]}, which is not yet added. */
  void open(long[] words, int at, long wallOffset) {
    records.clear();
    id = Records.id(words, at);
    this.wallOffset = wallOffset;
    start = Records.start(words, at);
    end = Records.end(words, at);
    applicationSpan = applicationSpanOf(words, at);
    if (applicationSpan == 0) {
      parent = Parent.NONE;
    } else {
      parent = Records.has(words, at, Records.PARENT_SAMPLED) ? Parent.SAMPLED : Parent.UNSAMPLED;
      traceHigh = Records.traceHigh(words, at);
      traceLow = Records.traceLow(words, at);
    }
    verdict = null;
    pending = handedOnWords = handedOnSpans = summarisedWords = kernelCount = 0;
    longestDeviceNs = 0;
    closed = refused = adoptsOrphans = sawFilteredKernel = failed = fellBack = false;
  }

  boolean isComplete() {
    return closed && pending <= 0;
  }

  /** Whether an outermost call was made under the same application span as this batch. */
  boolean sharesParentWith(long[] words, int at) {
    return applicationSpan == applicationSpanOf(words, at)
        && (applicationSpan == 0 || traceLow == Records.traceLow(words, at));
  }

  private static long applicationSpanOf(long[] words, int at) {
    return Records.layer(words, at) == Layer.JAVA ? Records.applicationSpan(words, at) : 0;
  }

  void add(long[] words, int at) {
    if (Records.layer(words, at) == Layer.DEVICE) {
      pending -= Records.has(words, at, Records.MORE_FOLLOWS) ? 0 : 1;
      if (Records.has(words, at, Records.NO_SPAN)) {
        return;
      }
    } else {
      pending += Records.pending(words, at);
    }
    records.add(words, at);
  }

  /** Brings what the sampler asks about up to date with the records. */
  void summarise() {
    for (; summarisedWords < records.size; summarisedWords = records.next(summarisedWords)) {
      summarise(records.words, summarisedWords);
    }
  }

  private void summarise(long[] words, int at) {
    start = Math.min(start, Records.start(words, at));
    end = Math.max(end, Records.end(words, at));
    failed |= Records.error(words, at) != 0;
    fellBack |= Records.has(words, at, Records.FELL_BACK);
    int kernel = Records.kernel(words, at);
    if (kernel != 0 && !filter.admits(kernel)) {
      sawFilteredKernel = true;
      return;
    }
    if (kernel != 0) {
      noteKernel(kernel);
    }
    if (Records.layer(words, at) == Layer.DEVICE) {
      long duration = Records.end(words, at) - Records.start(words, at);
      longestDeviceNs = Math.max(longestDeviceNs, duration);
    }
  }

  private void noteKernel(int kernel) {
    for (int i = kernelCount - 1; i >= 0; i--) {
      if (kernels[i] == kernel) {
        return;
      }
    }
    if (kernelCount < MAX_KERNELS) {
      kernels[kernelCount++] = kernel;
    }
  }

  String traceId() {
    return applicationSpan == 0 ? SpanIds.trace(id) : TraceIds.of(traceHigh, traceLow);
  }

  long applicationSpan() {
    return applicationSpan;
  }

  @Override
  public Parent parent() {
    return parent;
  }

  @Override
  public long randomBits() {
    return SpanIds.random(id);
  }

  @Override
  public int spans() {
    return records.spans;
  }

  @Override
  public long end() {
    return end;
  }

  @Override
  public long longestDeviceNs() {
    return longestDeviceNs;
  }

  @Override
  public boolean failed() {
    return failed;
  }

  @Override
  public boolean fellBack() {
    return fellBack;
  }

  @Override
  public boolean filteredOut() {
    return sawFilteredKernel && kernelCount == 0;
  }

  @Override
  public int kernelCount() {
    return kernelCount;
  }

  @Override
  public int kernel(int index) {
    return kernels[index];
  }
}
