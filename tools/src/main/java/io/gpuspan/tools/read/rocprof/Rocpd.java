package io.gpuspan.tools.read.rocprof;

import io.gpuspan.model.DeviceIdentity;
import io.gpuspan.tools.read.document.Database;
import io.gpuspan.tools.read.document.Fields;
import io.gpuspan.tools.read.document.JsonDocument;
import io.gpuspan.tools.read.document.Query;
import io.gpuspan.tools.read.input.LogFile;
import java.io.IOException;

/**
 * rocprofv3's SQLite file, in schema 3 or 4. Each process has its own set of tables, whose names
 * end in its id. Each record becomes the row that rocprofv3's CSV would have.
 */
public final class Rocpd {
  private static final String PREFIX = "rocpd_";
  private static final String DISPATCHES = PREFIX + "kernel_dispatch";

  private final Database database;
  private final String suffix;
  private final RocprofRows rows;

  private Rocpd(Database database, String suffix, LogFile file) {
    this.database = database;
    this.suffix = suffix;
    this.rows = new RocprofRows(file);
  }

  public static boolean isOne(Database database) {
    return database.tables().stream().anyMatch(table -> table.startsWith(DISPATCHES));
  }

  public static void read(Database database, LogFile file) throws IOException {
    for (String table : database.tables()) {
      if (table.startsWith(DISPATCHES)) {
        new Rocpd(database, table.substring(DISPATCHES.length()), file).read();
      }
    }
  }

  private String table(String name) {
    return PREFIX + name + suffix;
  }

  private void read() throws IOException {
    database
        .from(table("info_agent"))
        .select("t.id t.type t.type_index t.name t.product_name")
        .forEach(this::agent);
    Query calls = records("region").select("n.string:name e.extdata");
    if (database.has(table("arg"), "event_id")) {
      calls.joinValue(
          "SELECT event_id id, group_concat(name || '=' || value, ', ') value FROM %s GROUP BY 1"
              .formatted(Query.quoted(table("arg"))),
          "arguments",
          "t.event_id");
    }
    calls.forEach(this::call);
    records("sample")
        .join(table("timestamp"), "moment", "t.timestamp_id")
        .select("t.timestamp moment.value:timestamp e.extdata")
        .forEach(this::mark);
    Query dispatches =
        records("kernel_dispatch")
            .join(table("info_kernel_symbol"), "k", "t.kernel_id")
            .select("k.display_name k.kernel_name k.arch_vgpr_count k.sgpr_count t.dispatch_id")
            .select("t.grid_size_x t.grid_size_y t.grid_size_z t.group_segment_size")
            .select(
                "t.workgroup_size_x t.workgroup_size_y t.workgroup_size_z t.private_segment_size");
    if (database.has(table("pmc_event"), "event_id") && database.has(table("info_pmc"), "name")) {
      dispatches.joinValue(counters(), "counters", "t.event_id");
    }
    dispatches.forEach(this::dispatch);
    records("memory_copy")
        .select("n.string:name t.size t.src_agent_id t.dst_agent_id")
        .forEach(this::copy);
    records("memory_allocate").select("t.type t.level t.size").forEach(this::allocation);
  }

  /** A counter has a row for each unit of the chip, and their sum is wanted. */
  private String counters() {
    return """
        SELECT event_id id, group_concat(name || '=' || total, ';') value FROM (
          SELECT v.event_id, c.name, sum(v.value) total FROM %s v JOIN %s c ON c.id = v.pmc_id
          GROUP BY 1, 2)
        GROUP BY 1
        """
        .formatted(Query.quoted(table("pmc_event")), Query.quoted(table("info_pmc")));
  }

  /** Schema 4 moves a record's times, its owners and its category into tables of their own. */
  private Query records(String name) {
    Query query = database.from(table(name)).join(table("track"), "track", "t.track_id");
    String owner = query.exists("t.pid") ? "t" : "track";
    String categories = database.has(table("info_category"), "name") ? "info_category" : "string";
    return query
        .join(table("info_process"), "p", owner + ".pid")
        .join(table("info_thread"), "th", owner + ".tid")
        .join(table("timestamp"), "began", "t.start_id")
        .join(table("timestamp"), "ended", "t.end_id")
        .join(table("event"), "e", "t.event_id")
        .join(table(categories), "c", "e.category_id")
        .join(table("string"), "n", "t.name_id")
        .select("c.string:category c.name:category t.start began.value:start t.end ended.value:end")
        .select(
            "p.pid th.tid e.stack_id "
                + owner
                + ".agent_id "
                + owner
                + ".queue_id "
                + owner
                + ".stream_id");
  }

  private void agent(Fields agent) {
    String name = agent.text(agent.text("product_name").isEmpty() ? "name" : "product_name");
    if (!agent.text("type").equals("CPU") && !name.isEmpty()) {
      rows.agent(
          agent.numberOrZero("id"),
          new DeviceIdentity(name, agent.number("type_index"), null, null));
    }
  }

  private void call(Fields record) throws IOException {
    rows.add(
        row(record)
            .with(Column.FUNCTION, record.get("name"))
            .with(Column.FUNCTION, message(record))
            .with(Column.ARGUMENTS, record.get("arguments")));
  }

  /** The same table has samples of counters. */
  private void mark(Fields record) throws IOException {
    if (record.text("category").startsWith("MARKER_CORE")) {
      rows.add(
          row(record)
              .with(Column.FUNCTION, "roctxMark")
              .with(Column.FUNCTION, message(record))
              .with(Column.BEGIN, record.get("timestamp"))
              .with(Column.END, record.get("timestamp")));
    }
  }

  private static String message(Fields record) throws IOException {
    return JsonDocument.parse(record.text("extdata")).text("message");
  }

  private void dispatch(Fields record) throws IOException {
    Row row =
        row(record)
            .with(Column.KERNEL, "kernel")
            .with(Column.KERNEL, record.get("kernel_name"))
            .with(Column.KERNEL, record.get("display_name"))
            .with(Column.DEVICE, record.get("agent_id"))
            .with(Column.QUEUE, record.get("queue_id"))
            .with(Column.DISPATCH, record.get("dispatch_id"))
            .with(Column.VGPR, record.get("arch_vgpr_count"))
            .with(Column.SGPR, record.get("sgpr_count"))
            .with(Column.LDS, record.get("group_segment_size"))
            .with(Column.SCRATCH, record.get("private_segment_size"))
            .with(Column.GRID_X, record.get("grid_size_x"))
            .with(Column.GRID_Y, record.get("grid_size_y"))
            .with(Column.GRID_Z, record.get("grid_size_z"))
            .with(Column.WORKGROUP_X, record.get("workgroup_size_x"))
            .with(Column.WORKGROUP_Y, record.get("workgroup_size_y"))
            .with(Column.WORKGROUP_Z, record.get("workgroup_size_z"));
    for (String counter : record.text("counters").split(";", -1)) {
      int equals = counter.lastIndexOf('=');
      if (equals > 0) {
        row.put(null, counter.substring(0, equals), counter.substring(equals + 1));
      }
    }
    rows.add(row);
  }

  private void copy(Fields record) throws IOException {
    rows.add(
        row(record)
            .with(Column.DIRECTION, "MEMORY_COPY")
            .with(Column.DIRECTION, record.get("name"))
            .with(Column.BYTES, record.get("size"))
            .with(Column.SOURCE, record.get("src_agent_id"))
            .with(Column.DESTINATION, record.get("dst_agent_id")));
  }

  /** It gets the name that the CSV and the JSON give it. */
  private void allocation(Fields record) throws IOException {
    String type = record.text("type");
    String name =
        record.text("level").equals("SCRATCH")
            ? "SCRATCH_MEMORY_" + type
            : "MEMORY_ALLOCATION_"
                + (record.text("level").equals("VIRTUAL") ? "VMEM_" : "")
                + (type.equals("ALLOC") ? "ALLOCATE" : type);
    rows.add(
        row(record)
            .with(Column.DOMAIN, name)
            .with(Column.OPERATION, name)
            .with(Column.BYTES, record.get("size")));
  }

  /**
   * The id that ties work to its call is {@code stack_id}; {@code correlation_id} is the user's.
   */
  private static Row row(Fields record) {
    return new Row(false)
        .with(Column.DOMAIN, record.get("category"))
        .with(Column.PID, record.get("pid"))
        .with(Column.STREAM, record.get("stream_id"))
        .with(Column.TID, record.get("tid"))
        .with(Column.CORRELATION, record.get("stack_id"))
        .with(Column.BEGIN, record.get("start"))
        .with(Column.END, record.get("end"));
  }
}
