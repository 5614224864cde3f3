package io.gpuspan.tools.report.spans;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.DeviceIdentity;
import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.model.SparkKeys;
import io.gpuspan.tools.report.figures.SourceLine;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.ObjLongConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the report needs of one event, read from its attributes in a single pass. */
public final class ReportSpan {
  /** The value of a number that was not measured. */
  public static final long ABSENT = -1;

  private static final int MAX_TEXT = 1000;
  private static final int MAX_EVIDENCE = 5000;
  private static final Map<String, Operation> OPERATIONS =
      Arrays.stream(Operation.values()).collect(Collectors.toMap(Operation::label, op -> op));

  /** How to read each attribute, by its name. */
  private static final Map<String, BiConsumer<ReportSpan, Object>> READERS = new HashMap<>();

  static {
    text(
        Keys.OPERATION,
        (span, it) -> span.operation = OPERATIONS.getOrDefault(it, Operation.OTHER));
    text(Keys.API, (span, it) -> span.api = it);
    text(Keys.BINDING, (span, it) -> span.isAparapi = it.equals("aparapi"));
    text(Keys.RANGE_NAME, (span, it) -> span.range = it);
    text(Keys.KERNEL_NAME, (span, it) -> span.kernel = it);
    text(Keys.COPY_DIRECTION, (span, it) -> span.direction = it);
    text(Keys.COPY_MIGRATION, (span, it) -> span.isMigration = true);
    text(Keys.DEVICE_NAME, (span, it) -> span.deviceName = it);
    text(Keys.DEVICE_UUID, (span, it) -> span.deviceUuid = it);
    text(Keys.DEVICE_PCI_ID, (span, it) -> span.devicePciId = it);
    text(Keys.DEVICE_NODE, (span, it) -> span.node = it);
    text(Keys.FALLBACK_REASON, (span, it) -> span.fallback = it);
    text(Keys.ERROR_TYPE, (span, it) -> span.error = it);
    text(Keys.KEPT_FOR, (span, it) -> span.keptFor = it);
    text(Keys.SAMPLE, (span, it) -> span.sample = it);
    text(Keys.CODE_FUNCTION, (span, it) -> span.function = it);
    text(Keys.CODE_FILE, (span, it) -> span.file = it);
    text(Keys.INCIDENT, (span, it) -> span.incident = it);
    text(Keys.UNTRACED_API, (span, it) -> span.untracedApi = it);
    text(Keys.MEMORY_HOLDERS, (span, it) -> span.holders = it);
    text(Keys.OUTSTANDING, (span, it) -> span.outstanding = it);
    text(Keys.OBJECT_TYPE, (span, it) -> span.objectType = it);
    amount(Keys.COPY_BYTES, (span, it) -> span.copyBytes = it);
    amount(Keys.MEMORY_BYTES, (span, it) -> span.memoryBytes = it);
    amount(Keys.QUEUE_WAIT_NS, (span, it) -> span.queueWaitNs = it);
    amount(Keys.BATCHES_SKIPPED, (span, it) -> span.batchesSkipped = it);
    amount(Keys.CORRELATION_ID, (span, it) -> span.correlation = it);
    on(Keys.DEVICE_INDEX, Long.class, (span, it) -> span.deviceIndex = it);
    on(Keys.CODE_LINE, Long.class, (span, it) -> span.line = it);
    on(Keys.PROGRAM_HASH, Long.class, (span, it) -> span.programHash = it);
    on(Keys.SOURCE_HASH, Long.class, (span, it) -> span.sourceHash = it);
    on(Keys.MEMORY_PINNED, Boolean.class, (span, it) -> span.pins = it);
    on(Keys.UNFINISHED, Boolean.class, (span, it) -> span.isUnfinished = it);
    on(Keys.RANGE_PARTIAL, Boolean.class, (span, it) -> span.isPartial = it);
    on(Keys.GPU_USED, Boolean.class, (span, it) -> span.usedNoGpu = !it);
    on(Keys.UNTIMED, Boolean.class, (span, it) -> span.timed = !it);
    on(Keys.EVIDENCE, String.class, (span, it) -> span.evidence = clip(it, MAX_EVIDENCE));
    on(Keys.GRID_SIZE, List.class, (span, it) -> span.workItems = product(it));
    on(Keys.WORKGROUP_SIZE, List.class, (span, it) -> span.workgroup = it.hashCode());
    on(Keys.BLOCKED_BY, Object.class, (span, it) -> span.wasBlocked = true);
    on(Keys.SUMMARY_LAUNCHES, Object.class, (span, it) -> span.isSummary = true);
    on(SparkKeys.TASK_ID, Object.class, (span, it) -> span.isOfSparkTask = true);
  }

  public final TracedProcess run;
  public final String traceId;
  public final long id;
  public final long parent;
  public final String name;
  public final Layer layer;
  public final long startNs;
  public final long endNs;

  public Operation operation = Operation.OTHER;
  public boolean timed = true;
  public @Nullable String api;
  boolean isAparapi;
  @Nullable String range;
  public boolean pins;
  public long copyBytes = ABSENT;
  public long memoryBytes = ABSENT;
  public long queueWaitNs = ABSENT;
  long batchesSkipped;
  boolean isSummary;
  public @Nullable SummedWork summary;
  private boolean isOfSparkTask;
  public @Nullable SparkTaskId sparkTask;

  /** The size of a launch's grid, or 0. */
  public double workItems;

  /** Equal for workgroups of one size. */
  public int workgroup;

  /** Whether it mostly waited behind other work. */
  public boolean wasBlocked;

  public @Nullable Long programHash;
  public @Nullable Long sourceHash;
  public @Nullable String direction;
  public boolean isMigration;
  public @Nullable String node;
  public @Nullable String fallback;
  @Nullable String keptFor;
  @Nullable String sample;
  public @Nullable String error;
  public @Nullable Map<String, Number> counters;
  public long correlation = ABSENT;
  public boolean isUnfinished;
  public boolean isPartial;
  public boolean usedNoGpu;
  public @Nullable String incident;
  public @Nullable String untracedApi;
  public @Nullable String evidence;
  public @Nullable String holders;
  public @Nullable String outstanding;
  public @Nullable Holding holding;
  private @Nullable String objectType;

  /**
   * The kernel that is launched or built or, once {@link CopyKernelMatcher} has seen it, that a
   * copy serves.
   */
  public @Nullable String kernel;

  /** Set by {@link JavaCallerResolver}. */
  public JavaCaller origin = JavaCaller.NONE;

  private @Nullable String deviceName;
  private @Nullable Long deviceIndex;
  private @Nullable String deviceUuid;
  private @Nullable String devicePciId;
  private @Nullable String function;
  private @Nullable String file;
  private @Nullable Long line;

  public ReportSpan(TracedProcess run, Event event) {
    this.run = run;
    traceId = event.traceId();
    id = event.id();
    parent = event.parent();
    name = clip(event.name());
    layer = event.layer();
    startNs = event.startNs();
    endNs = Math.max(startNs, event.endNs());
    event.attributes().forEach(this::read);
    holding = objectType == null ? null : Holding.of(objectType, event.attributes());
    summary = isSummary ? SummedWork.of(event.attributes()) : null;
    sparkTask = isOfSparkTask ? SparkTaskId.of(event.attributes()) : null;
    if (error == null && event.failure() != null) {
      error = "unknown";
    }
    if (kernel == null && is(Layer.DEVICE, Operation.LAUNCH)) {
      kernel = name;
    }
  }

  /** Returns a key for a span of this one's trace, within which alone ids need be unique. */
  public long keyOf(long spanId) {
    return spanId + traceId.hashCode() * 0x9E3779B97F4A7C15L;
  }

  public DeviceIdentity device() {
    return new DeviceIdentity(deviceName, deviceIndex, deviceUuid, devicePciId);
  }

  /** An untimed span may lack only its start, as with {@code strace -T}. */
  public boolean hasDuration() {
    return timed || endNs > startNs;
  }

  /** Whether it only marks that something happened, as the loading of a driver or a mark does. */
  public boolean isMoment() {
    // On its way to a receiver, a moment is made to last 1 ns.
    return timed && durationNs() <= 1 && (layer == Layer.DRIVER || layer == Layer.RANGE);
  }

  /** Returns 0 if it is not known. */
  public long durationNs() {
    return endNs - startNs;
  }

  public boolean is(Layer layer, Operation operation) {
    return this.layer == layer && this.operation == operation;
  }

  /** Whether it is a kernel that ran to its end on the device, and was timed there. */
  public boolean isTimedRun() {
    return is(Layer.DEVICE, Operation.LAUNCH) && timed && error == null;
  }

  /** Whether Java made this very call: a java span, or a runtime's call that none surrounds. */
  public boolean isCalledFromJava() {
    return layer == Layer.JAVA || (layer == Layer.API && ownSite() != null);
  }

  /** Returns the line that this very span names, whatever its ancestors say. */
  @Nullable SourceLine ownSite() {
    return function == null && file == null ? null : new SourceLine(function, file, line);
  }

  private void read(AttributeKey<?> key, Object value) {
    BiConsumer<ReportSpan, Object> reader = READERS.get(key.name());
    if (reader != null) {
      reader.accept(this, value);
    } else if (value instanceof Number amount && key.name().startsWith(Keys.COUNTER_PREFIX)) {
      if (counters == null) {
        counters = new LinkedHashMap<>();
      }
      counters.put(clip(key.name().substring(Keys.COUNTER_PREFIX.length())), amount);
    }
  }

  /** A value of the wrong type, which only a foreign file can hold, counts as absent. */
  private static <T> void on(AttributeKey<?> key, Class<T> type, BiConsumer<ReportSpan, T> set) {
    READERS.put(
        key.name(),
        (span, value) -> {
          if (type.isInstance(value)) {
            set.accept(span, type.cast(value));
          }
        });
  }

  private static void text(AttributeKey<String> key, BiConsumer<ReportSpan, String> set) {
    on(key, String.class, (span, text) -> set.accept(span, clip(text)));
  }

  private static void amount(AttributeKey<Long> key, ObjLongConsumer<ReportSpan> set) {
    on(key, Long.class, (span, amount) -> set.accept(span, Math.max(ABSENT, amount)));
  }

  private static double product(List<?> sizes) {
    double product = 1;
    for (Object size : sizes) {
      product *= size instanceof Long whole ? whole.doubleValue() : 0;
    }
    return product;
  }

  /** The hash keeps apart C++ templates that differ only near their end. */
  public static String clip(String text) {
    return clip(text, MAX_TEXT);
  }

  public static String clip(String text, int most) {
    return text.length() <= most
        ? text
        : text.substring(0, most) + "... #" + Integer.toHexString(text.hashCode());
  }
}
