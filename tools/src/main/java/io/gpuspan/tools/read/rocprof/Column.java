package io.gpuspan.tools.read.rocprof;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The fields of rocprof's tables and text records, under the names that its releases use. */
enum Column {
  DOMAIN("domain kind"),
  FUNCTION("function"),
  OPERATION("operation"),
  DIRECTION("direction"),
  KERNEL("kernelname"),
  MESSAGE("message roctxmessage"),
  RANGE("roctxid"),

  TIME("timestamp"),
  DISPATCHED("dispatchns"),
  BEGIN("begin beginns begintimestamp starttimestamp starttime startns"),
  END("end endns endtimestamp stoptimestamp endtime"),
  COMPLETED("completens"),

  PID("pid processid"),
  TID("tid threadid"),
  CORRELATION("correlationid"),
  DISPATCH("dispatchid dispatch index"),
  DEVICE("gpuid agentid devid"),
  SOURCE("sourceagentid"),
  DESTINATION("destinationagentid"),
  QUEUE("queueid"),
  STREAM("streamid"),
  QUEUE_INDEX("queueindex"),
  BYTES("bytes size sizebytes allocationsize"),

  GRID("grd gridsize"),
  GRID_X("gridsizex"),
  GRID_Y("gridsizey"),
  GRID_Z("gridsizez"),
  WORKGROUP("wgr workgroupsize"),
  WORKGROUP_X("workgroupsizex"),
  WORKGROUP_Y("workgroupsizey"),
  WORKGROUP_Z("workgroupsizez"),
  LDS("lds ldsperworkgroup ldsblocksize groupsegmentsize"),
  SCRATCH("scr scratchperworkitem scratchsize privatesegmentsize"),
  VGPR("vgpr archvgpr vgprcount"),
  SGPR("sgpr sgprcount"),

  COUNTER_NAME("countername"),
  COUNTER_VALUE("countervalue"),

  /** Marks a table of totals, or of the machine's devices, which rocprof writes beside a trace. */
  SUMMARY("totaldurationns logicalnodeid nodeid"),

  /** A call's "name=value, name=value", which no table has. */
  ARGUMENTS("-"),
  /** What a call returned, which no table has either. */
  RESULT("-"),
  /** Marks counters whose dispatch has a record of its own too. */
  ONLY_COUNTERS("-"),
  /** Known, and so not to be taken for a counter. The empty name is that of a row number. */
  UNUSED(
      " unnamed0 guid record kernelid fbar sig obj wavesize accumvgpr accumvgprcount xccindex"
          + " durationns duration");

  private static final Pattern PUNCTUATION = Pattern.compile("[^a-z0-9]");
  private static final Map<String, Column> BY_NAME = new HashMap<>();

  static {
    for (Column column : values()) {
      for (String name : column.names.split(" ", -1)) {
        BY_NAME.put(name, column);
      }
    }
  }

  private final String names;

  Column(String names) {
    this.names = names;
  }

  /** Looks names up for a format that repeats them in each record. */
  static final class Cache {
    private static final int MAX_NAMES = 1000;

    private final Map<String, @Nullable Column> known = new HashMap<>();

    @Nullable Column named(String name) {
      return known.size() < MAX_NAMES
          ? known.computeIfAbsent(name, Column::named)
          : Column.named(name);
    }
  }

  /** Ignores case and punctuation. Returns null for any other name, such as a counter's. */
  static @Nullable Column named(String name) {
    return BY_NAME.get(PUNCTUATION.matcher(name.toLowerCase(Locale.ROOT)).replaceAll(""));
  }
}
