package io.gpuspan.tools.read.nsys;

import static java.util.Objects.requireNonNullElse;

import io.gpuspan.model.DeviceIdentity;
import io.gpuspan.model.Keys;
import io.gpuspan.tools.read.document.Database;
import io.gpuspan.tools.read.document.Fields;
import io.gpuspan.tools.read.document.Query;
import io.gpuspan.tools.read.entry.CallEntries;
import io.gpuspan.tools.read.entry.DeviceEntries;
import io.gpuspan.tools.read.entry.Entry;
import io.gpuspan.tools.read.entry.RangeEntries;
import io.gpuspan.tools.read.input.LogFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What {@code nsys export --type sqlite} writes: CUDA's calls and device work, and NVTX. */
public final class NsysExport {
  private static final String ACTIVITY = "CUPTI_ACTIVITY_KIND_";
  private static final String STRINGS = "StringIds";
  private static final String WORK =
      "t.start t.end t.deviceId t.streamId t.correlationId t.globalPid t.graphId t.graphNodeId ";

  /** By {@code copyKind}. An array is on the device. The last three are migrations. */
  private static final List<String> COPY_KINDS =
      List.of("? HtoD DtoH HtoD DtoH DtoD DtoD DtoD DtoD HtoH DtoD HtoD DtoH DtoD".split(" ", -1));

  private static final int FIRST_MIGRATION = 11;

  /** By {@code migrationCause}, as in ENUM_CUDA_UNIF_MEM_MIGRATION. */
  private static final List<String> MIGRATION_CAUSES =
      List.of("unknown", "user", "coherence", "prefetch", "eviction", "access_counters");

  /** The eventClass of a second row that a call gets under --cudabacktrace. */
  private static final long BACKTRACE = 67;

  // The values of eventType, as in ENUM_NSYS_EVENT_TYPE.
  private static final long MARK = 34;
  private static final long PUSH_AND_POP = 59;
  private static final long START_AND_END = 60;

  /** The release of CUDA in which the function got its present form. */
  private static final Pattern VERSION = Pattern.compile("_v\\d{4,}$");

  private record Device(long pid, long index) {}

  private final Database database;
  private final LogFile file;
  private final CallEntries functions = new CallEntries();
  private final Map<Device, DeviceIdentity> devices = new HashMap<>();
  private final List<Fields> gpus = new ArrayList<>();

  /** Times count from here. Without a date it is still above 0, which means no time. */
  private long originNs = TimeUnit.SECONDS.toNanos(1);

  private NsysExport(Database database, LogFile file) {
    this.database = database;
    this.file = file;
  }

  public static boolean isOne(Database database) {
    return database.tables().stream().anyMatch(t -> t.equals(STRINGS) || t.startsWith(ACTIVITY));
  }

  public static void read(Database database, LogFile file) throws IOException {
    new NsysExport(database, file).read();
  }

  private void read() throws IOException {
    database
        .from("TARGET_INFO_SESSION_START_TIME")
        .select("t.utcEpochNs")
        .forEach(row -> originNs = Math.max(originNs, row.numberOrZero("utcEpochNs")));
    database
        .from("TARGET_INFO_CUDA_DEVICE")
        .join("TARGET_INFO_GPU", "g", "t.gpuId")
        .select("t.pid t.cudaId g.name g.uuid g.busLocation")
        .forEach(
            row ->
                devices.put(
                    new Device(row.numberOrZero("pid"), row.numberOrZero("cudaId")),
                    identity(row, row.numberOrZero("cudaId"))));
    database
        .from("TARGET_INFO_GPU")
        .select("t.id t.cuDevice t.name t.uuid t.busLocation")
        .forEach(gpus::add);
    database
        .from(ACTIVITY + "RUNTIME")
        .join(STRINGS, "s", "t.nameId")
        .select("s.value:name t.start t.end t.globalTid t.correlationId t.returnValue")
        .select("t.eventClass")
        .forEach(this::call);
    database
        .from("NVTX_EVENTS")
        .join(STRINGS, "s", "t.textId")
        .select("t.text s.value:registered t.start t.end t.eventType t.globalTid t.endGlobalTid")
        .forEach(this::range);
    Query kernels = database.from(ACTIVITY + "KERNEL");
    kernels
        .join(STRINGS, "s", kernels.exists("t.demangledName") ? "t.demangledName" : "t.shortName")
        .select("s.value:name " + WORK + "t.gridX t.gridY t.gridZ t.blockX t.blockY t.blockZ")
        .select("t.registersPerThread t.staticSharedMemory t.dynamicSharedMemory")
        .select("t.localMemoryPerThread")
        .forEach(this::kernel);
    database
        .from(ACTIVITY + "MEMCPY")
        .select(WORK + "t.bytes t.copyKind t.migrationCause")
        .forEach(this::copy);
    database
        .from(ACTIVITY + "MEMSET")
        .select(WORK + "t.bytes t.value")
        .forEach(row -> addWork(DeviceEntries.fill(row.number("bytes"), "cuda"), row));
    database.from(ACTIVITY + "GRAPH_TRACE").select(WORK).forEach(this::graph);
  }

  private static DeviceIdentity identity(Fields gpu, long index) {
    String uuid = gpu.text("uuid");
    return new DeviceIdentity(
        gpu.text("name").isEmpty() ? null : gpu.text("name"),
        index,
        uuid.isEmpty() ? null : uuid.matches("(GPU|MIG)-.*") ? uuid : "GPU-" + uuid,
        gpu.text("busLocation").isEmpty()
            ? null
            : gpu.text("busLocation").toLowerCase(Locale.ROOT));
  }

  /**
   * Many exports list only the machine's GPUs, and not which of them a process could see. Among
   * several, its number then gives the model, but is too weak to give a card's ids.
   */
  private DeviceIdentity unmapped(Device device) {
    if (gpus.size() == 1) {
      return identity(gpus.get(0), device.index());
    }
    List<Fields> numbered = gpus.stream().filter(gpu -> cudaIndex(gpu) == device.index()).toList();
    List<String> names =
        (numbered.isEmpty() ? gpus : numbered)
            .stream().map(gpu -> gpu.text("name")).distinct().toList();
    boolean isKnown = names.size() == 1 && !names.get(0).isEmpty();
    return new DeviceIdentity(isKnown ? names.get(0) : null, device.index(), null, null);
  }

  private static long cudaIndex(Fields gpu) {
    return requireNonNullElse(gpu.number("cuDevice"), gpu.numberOrZero("id"));
  }

  private void call(Fields row) throws IOException {
    if (row.numberOrZero("eventClass") == BACKTRACE) {
      return;
    }
    String name = VERSION.matcher(row.text("name")).replaceFirst("");
    Entry call = functions.call(name.isEmpty() ? "CUDA call" : name, "cuda");
    call.error = CallEntries.failure(name, row.numberOrZero("returnValue"));
    call.correlation = row.numberOrZero("correlationId");
    add(onThread(call, row), row);
  }

  private void range(Fields row) throws IOException {
    long type = requireNonNullElse(row.number("eventType"), PUSH_AND_POP);
    if (type != MARK && type != PUSH_AND_POP && type != START_AND_END) {
      return; // It names a domain or a category.
    }
    String text = row.text("text").isEmpty() ? row.text("registered") : row.text("text");
    Entry range = onThread(RangeEntries.named(text, "nvtx"), row);
    Long endThread = row.number("endGlobalTid");
    range.encloses = endThread == null || endThread.equals(row.number("globalTid"));
    long start = originNs + row.numberOrZero("start");
    if (type == MARK) {
      file.add(range, start, start);
    } else {
      add(range, row);
    }
  }

  private void kernel(Fields row) throws IOException {
    Entry work =
        DeviceEntries.kernel(row.text("name").isEmpty() ? "kernel" : row.text("name"), "cuda");
    DeviceEntries.shape(work, sizes(row, "gridX gridY gridZ"), sizes(row, "blockX blockY blockZ"));
    work.put(Keys.REGISTER_COUNT, row.number("registersPerThread"));
    if (row.number("staticSharedMemory") != null) {
      work.put(
          Keys.LDS_BYTES,
          row.numberOrZero("staticSharedMemory") + row.numberOrZero("dynamicSharedMemory"));
    }
    work.put(Keys.SCRATCH_BYTES, row.number("localMemoryPerThread"));
    addWork(work, row);
  }

  private static List<Long> sizes(Fields row, String columns) {
    return Stream.of(columns.split(" ", -1)).map(row::numberOrZero).toList();
  }

  private void copy(Fields row) throws IOException {
    long kind = row.numberOrZero("copyKind");
    String spelling = kind >= 0 && kind < COPY_KINDS.size() ? COPY_KINDS.get((int) kind) : "";
    Entry work = DeviceEntries.copy(DeviceEntries.direction(spelling), "cuda");
    work.put(Keys.COPY_BYTES, row.number("bytes"));
    if (kind >= FIRST_MIGRATION && kind < COPY_KINDS.size()) {
      long cause = row.numberOrZero("migrationCause");
      work.name = work.name.replace("copy", "migration");
      work.put(
          Keys.COPY_MIGRATION,
          MIGRATION_CAUSES.get(cause > 0 && cause < MIGRATION_CAUSES.size() ? (int) cause : 0));
    }
    addWork(work, row);
  }

  private void graph(Fields row) throws IOException {
    file.count("graphs timed as a whole; nsys --cuda-graph-trace=node times their kernels");
    addWork(DeviceEntries.kernel("CUDA graph " + row.numberOrZero("graphId"), "cuda"), row);
  }

  private void addWork(Entry work, Fields row) throws IOException {
    work.pid = pid(row.numberOrZero("globalPid"));
    work.correlation = row.numberOrZero("correlationId");
    work.put(Keys.QUEUE_ID, row.number("streamId"));
    Long index = row.number("deviceId");
    if (index != null) {
      DeviceEntries.runsOn(
          work, devices.computeIfAbsent(new Device(work.pid, index), this::unmapped));
    }
    add(work, row);
  }

  private void add(Entry entry, Fields row) throws IOException {
    Long start = row.number("start");
    Long end = row.number("end");
    file.add(entry, start == null ? 0 : originNs + start, end == null ? 0 : originNs + end);
  }

  private static Entry onThread(Entry entry, Fields row) {
    long global = row.numberOrZero("globalTid");
    entry.pid = pid(global);
    entry.tid = global & 0xffffff;
    return entry;
  }

  /** A global id has 24 bits for the thread, and above those as many for the process. */
  private static long pid(long global) {
    return global >>> 24 & 0xffffff;
  }
}
