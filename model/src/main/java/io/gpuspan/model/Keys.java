package io.gpuspan.model;

import static io.gpuspan.model.AttributeKey.booleanKey;
import static io.gpuspan.model.AttributeKey.longArrayKey;
import static io.gpuspan.model.AttributeKey.longKey;
import static io.gpuspan.model.AttributeKey.stringKey;

import java.util.List;

/** The span attributes that Java code reads or writes. Users depend on these names. */
public final class Keys {
  public static final AttributeKey<String> LAYER = stringKey("gpu.layer");
  public static final AttributeKey<String> OPERATION = stringKey("gpu.operation");
  public static final AttributeKey<String> BINDING = stringKey("gpu.binding");
  public static final AttributeKey<String> API = stringKey("gpu.api");
  public static final AttributeKey<Long> CORRELATION_ID = longKey("gpu.correlation_id");
  public static final AttributeKey<String> FALLBACK_REASON = stringKey("gpu.fallback.reason");
  public static final AttributeKey<String> ERROR_TYPE = stringKey("error.type");

  public static final AttributeKey<String> KERNEL_NAME = stringKey("gpu.kernel.name");
  public static final AttributeKey<List<Long>> GRID_SIZE = longArrayKey("gpu.kernel.grid_size");
  public static final AttributeKey<List<Long>> WORKGROUP_SIZE =
      longArrayKey("gpu.kernel.workgroup_size");
  public static final AttributeKey<Long> LDS_BYTES = longKey("gpu.kernel.lds_bytes");
  public static final AttributeKey<Long> SCRATCH_BYTES = longKey("gpu.kernel.scratch_bytes");
  public static final AttributeKey<Long> REGISTER_COUNT = longKey("gpu.kernel.register_count");
  public static final AttributeKey<Long> VGPR_COUNT = longKey("gpu.kernel.vgpr_count");
  public static final AttributeKey<Long> SGPR_COUNT = longKey("gpu.kernel.sgpr_count");

  public static final AttributeKey<Long> COPY_BYTES = longKey("gpu.copy.bytes");
  public static final AttributeKey<String> COPY_DIRECTION = stringKey("gpu.copy.direction");

  /** On a copy that is a migration of unified memory: its cause. */
  public static final AttributeKey<String> COPY_MIGRATION = stringKey("gpu.copy.migration");

  public static final AttributeKey<Long> MEMORY_BYTES = longKey("gpu.memory.bytes");

  /** True on a driver call that pins host memory. */
  public static final AttributeKey<Boolean> MEMORY_PINNED = booleanKey("gpu.memory.pinned");

  /** On builds: equal for equal source or binary, so that a repeated build can be recognised. */
  public static final AttributeKey<Long> PROGRAM_HASH = longKey("gpu.program.hash");

  /** The same without the options. */
  public static final AttributeKey<Long> SOURCE_HASH = longKey("gpu.program.source_hash");

  public static final AttributeKey<String> DEVICE_NAME = stringKey("gpu.device.name");
  public static final AttributeKey<Long> DEVICE_INDEX = longKey("gpu.device.index");
  public static final AttributeKey<String> DEVICE_UUID = stringKey("gpu.device.uuid");
  public static final AttributeKey<String> DEVICE_PCI_ID = stringKey("gpu.device.pci_id");
  public static final AttributeKey<String> DEVICE_NODE = stringKey("gpu.device.node");
  public static final AttributeKey<Long> QUEUE_ID = longKey("gpu.queue.id");
  public static final AttributeKey<String> STREAM_ID = stringKey("gpu.stream.id");
  public static final AttributeKey<Long> QUEUE_INDEX = longKey("gpu.queue.index");
  public static final AttributeKey<Long> QUEUE_WAIT_NS = longKey("gpu.queue.wait_ns");

  /** The kernel or copy that was on the device for most of that wait. */
  public static final AttributeKey<String> BLOCKED_BY = stringKey("gpu.queue.blocked_by");

  /** From the end of a dispatch to the moment the host learned of it. */
  public static final AttributeKey<Long> COMPLETE_NS = longKey("gpu.queue.complete_ns");

  /** Followed by the name of a hardware counter. */
  public static final String COUNTER_PREFIX = "gpu.counter.";

  public static final AttributeKey<String> CODE_FUNCTION = stringKey("code.function.name");
  public static final AttributeKey<String> CODE_FILE = stringKey("code.file.path");
  public static final AttributeKey<Long> CODE_LINE = longKey("code.line.number");
  public static final AttributeKey<String> STACK_TRACE = stringKey("code.stacktrace");

  /** On later spans of a batch than the one with the stack: the few frames above the line. */
  public static final AttributeKey<String> CALLERS = stringKey("gpuspan.callers");

  /** False on an entry point that is known to have done no GPU work; otherwise absent. */
  public static final AttributeKey<Boolean> GPU_USED = booleanKey("gpu.used");

  /** An API that the process has loaded, and whose work has no spans. */
  public static final AttributeKey<String> UNTRACED_API = stringKey("gpuspan.untraced_api");

  /** On {@code gpu.method.duration}: the name of an entry point's span. */
  public static final AttributeKey<String> METHOD_NAME = stringKey("gpu.method.name");

  /** On the metrics by request: its name. */
  public static final AttributeKey<String> REQUEST = stringKey("gpuspan.request");

  /** On {@code gpuspan.dropped}. */
  public static final AttributeKey<String> DROP_REASON = stringKey("reason");

  public static final AttributeKey<String> THREAD_NAME = stringKey("thread.name");

  /** Java's id of the thread, on java spans. */
  public static final AttributeKey<Long> THREAD_ID = longKey("thread.id");

  /** The operating system's id of the calling thread. Absent for work of a virtual thread. */
  public static final AttributeKey<Long> OS_THREAD_ID = longKey("thread.os_id");

  /** On a batch's first span: how many batches were sampled out since the last one kept. */
  public static final AttributeKey<Long> BATCHES_SKIPPED = longKey("gpuspan.batches_skipped");

  // On a summary span: the GPU work of its parent that has no spans.
  public static final AttributeKey<Long> SUMMARY_LAUNCHES = longKey("gpu.summary.launches");
  public static final AttributeKey<Long> SUMMARY_COPIES = longKey("gpu.summary.copies");
  public static final AttributeKey<Long> SUMMARY_COPY_BYTES = longKey("gpu.summary.copy_bytes");
  public static final AttributeKey<Long> SUMMARY_BLOCKED_NS = longKey("gpu.summary.blocked_ns");
  public static final AttributeKey<Long> SUMMARY_DEVICE_NS = longKey("gpu.summary.device_ns");

  /**
   * On a batch's first span: {@code rare}, {@code slow}, {@code error}, {@code fallback} or {@code
   * stall}.
   */
  public static final AttributeKey<String> KEPT_FOR = stringKey("gpuspan.kept_for");

  /** True if the work had not ended when it was reported. The span then ends at the report. */
  public static final AttributeKey<Boolean> UNFINISHED = booleanKey("gpuspan.unfinished");

  // On the span of an incident: the id of its finding, and what was seen.
  public static final AttributeKey<String> INCIDENT = stringKey("gpuspan.incident");
  public static final AttributeKey<String> EVIDENCE = stringKey("gpuspan.evidence");

  // On a span that says what one line holds.
  public static final AttributeKey<String> OBJECT_TYPE = stringKey("gpu.object.type");
  public static final AttributeKey<String> OBJECT_FUNCTION = stringKey("gpu.object.function");
  public static final AttributeKey<Long> OBJECT_COUNT = longKey("gpu.object.count");
  public static final AttributeKey<Long> LIVE_BYTES = longKey("gpu.memory.live_bytes");
  public static final AttributeKey<Long> PEAK_BYTES = longKey("gpu.memory.peak_bytes");

  // On a failure whose cause lies elsewhere. calls/blame.c writes these.
  public static final AttributeKey<String> MEMORY_HOLDERS = stringKey("gpu.memory.holders");
  public static final AttributeKey<String> OUTSTANDING = stringKey("gpu.error.outstanding");

  /** On the resource: true if the spans were read from a flight recorder. */
  public static final AttributeKey<Boolean> FROM_RECORDER = booleanKey("gpuspan.recorder");

  /** On the resource: the {@code sample} option that the agent started with. */
  public static final AttributeKey<String> SAMPLE = stringKey("gpuspan.sample");

  /** On a call from a log: the range around it, where that could not be its parent. */
  public static final AttributeKey<String> RANGE_NAME = stringKey("gpu.range.name");

  /** The span is only the part of its range that lies in one batch. */
  public static final AttributeKey<Boolean> RANGE_PARTIAL = booleanKey("gpu.range.partial");

  /** True where a log had no times, so that start and end give only the order. */
  public static final AttributeKey<Boolean> UNTIMED = booleanKey("gpuspan.untimed");

  public static final AttributeKey<String> SERVICE_NAME = stringKey("service.name");
  public static final AttributeKey<Long> PROCESS_ID = longKey("process.pid");

  /** On the resource: the profile that the spans were read from. */
  public static final AttributeKey<String> PROFILE = stringKey("gpuspan.profile");

  private Keys() {}
}
