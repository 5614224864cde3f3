package io.gpuspan.tools.html;

import com.fasterxml.jackson.core.JsonGenerator;
import io.gpuspan.tools.flame.FlameTree;
import io.gpuspan.tools.flame.Flames;
import io.gpuspan.tools.flame.Frame;
import io.gpuspan.tools.report.figures.Sums;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/**
 * Writes what flame-tree.js reads:
 *
 * <pre>
 * {"source": …, "refusal": …,
 *  "nodes": [[caller, frame, nanoseconds of its own]…],    numbered from 1, as the root is 0
 *  "frames": [[kind, name, "File.java:41"]…]}              numbered from 0
 * </pre>
 */
final class FlameEncoder {
  private FlameEncoder() {}

  static void write(Flames flames, JsonGenerator json, ShortNames shortNames) throws IOException {
    FlameTree tree = flames.tree();
    long[] own = new long[tree.nodes().size() + 1];
    tree.samples()
        .forEach((each, ns) -> own[each.leaf().number] = Sums.plus(own[each.leaf().number], ns));
    Map<Frame, Integer> frames = new LinkedHashMap<>();
    json.writeStartObject();
    json.writeStringField("source", flames.source());
    json.writeStringField("refusal", flames.refusal());
    json.writeArrayFieldStart("nodes");
    for (FlameTree.Node node : tree.nodes()) {
      int frame = frames.computeIfAbsent(node.frame, unseen -> frames.size());
      long[] row = {node.caller == null ? 0 : node.caller.number, frame, own[node.number]};
      json.writeArray(row, 0, row.length);
    }
    json.writeEndArray();
    json.writeArrayFieldStart("frames");
    for (Frame frame : frames.keySet()) {
      String[] row = {frame.kind().name().toLowerCase(Locale.ROOT), frame.name(), location(frame)};
      json.writeArray(row, 0, row.length);
      if (frame.kind() != Frame.Kind.JAVA) {
        shortNames.add(frame.name());
      }
    }
    json.writeEndArray();
    json.writeEndObject();
  }

  private static String location(Frame frame) {
    return frame.file() == null ? "" : frame.file() + (frame.line() > 0 ? ":" + frame.line() : "");
  }
}
