package io.gpuspan.tools.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.gpuspan.model.Notices;
import io.gpuspan.tools.flame.FlameBuilder;
import io.gpuspan.tools.flame.FlameTree;
import io.gpuspan.tools.flame.Flames;
import io.gpuspan.tools.flame.Frame;
import io.gpuspan.tools.report.RunInput;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPOutputStream;

/** The gzipped {@code profile.proto} of github.com/google/pprof. */
public final class PprofWriter extends RunInput {
  // The fields of Profile. Those of its parts are named where they are written.
  private static final int SAMPLE_TYPE = 1;
  private static final int SAMPLE = 2;
  private static final int MAPPING = 3;
  private static final int LOCATION = 4;
  private static final int FUNCTION = 5;
  private static final int STRING_TABLE = 6;
  private static final int TIME_NANOS = 9;
  private static final int DURATION_NANOS = 10;
  private static final int DEFAULT_SAMPLE_TYPE = 14;

  private static final int THE_MAPPING = 1;

  private record Function(String name, String file) {}

  private final FlameBuilder stacks = new FlameBuilder(this);
  private final OutputStream out;
  private final Map<String, Integer> texts = new LinkedHashMap<>(Map.of("", 0));
  private final Map<Frame, Integer> locations = new LinkedHashMap<>();
  private final Map<Function, Integer> functions = new LinkedHashMap<>();

  public PprofWriter(OutputStream out) {
    super(List.of());
    this.out = out;
  }

  @Override
  public void finish() throws IOException {
    Flames flames = stacks.flames().orFail();
    GZIPOutputStream zipped = new GZIPOutputStream(out, 1 << 16);
    zipped.write(header(flames).toBytes());
    for (Map.Entry<FlameTree.Sample, Long> each : flames.tree().samples().entrySet()) {
      write(zipped, SAMPLE, sample(each.getKey(), each.getValue()).toBytes());
    }
    for (Map.Entry<Frame, Integer> each : locations.entrySet()) {
      write(zipped, LOCATION, location(each.getValue(), each.getKey()).toBytes());
    }
    for (Map.Entry<Function, Integer> each : functions.entrySet()) {
      write(zipped, FUNCTION, function(each.getValue(), each.getKey()).toBytes());
    }
    for (String text : texts.keySet()) {
      write(zipped, STRING_TABLE, Notices.printable(text).getBytes(UTF_8));
    }
    zipped.finish();
    out.flush();
  }

  private static void write(OutputStream out, int field, byte[] value) throws IOException {
    out.write(new ProtoMessage().bytes(field, value).toBytes());
  }

  /** A mapping that claims to have its symbols keeps pprof from looking for a binary. */
  private ProtoMessage header(Flames flames) {
    ProtoMessage type =
        new ProtoMessage()
            .number(/* type */ 1, text("device_time"))
            .number(/* unit */ 2, text("nanoseconds"));
    ProtoMessage mapping =
        new ProtoMessage()
            .number(/* id */ 1, THE_MAPPING)
            .number(/* filename */ 5, text("gpuspan"))
            .number(/* has_functions */ 7, 1)
            .number(/* has_filenames */ 8, 1)
            .number(/* has_line_numbers */ 9, 1);
    return new ProtoMessage()
        .message(SAMPLE_TYPE, type)
        .number(DEFAULT_SAMPLE_TYPE, text("device_time"))
        .message(MAPPING, mapping)
        .number(TIME_NANOS, flames.startNs())
        .number(DURATION_NANOS, flames.endNs() - flames.startNs());
  }

  private ProtoMessage sample(FlameTree.Sample sample, long ns) {
    ProtoMessage stack = new ProtoMessage();
    for (FlameTree.Node node = sample.leaf(); node != null; node = node.caller) {
      stack.varint(locations.computeIfAbsent(node.frame, unseen -> locations.size() + 1));
    }
    ProtoMessage message =
        new ProtoMessage().message(/* location_id */ 1, stack).number(/* value */ 2, ns);
    Map<String, String> labels = new TreeMap<>(sample.requester().keys());
    if (sample.requester().request() != null) {
      labels.put("request", sample.requester().request());
    }
    labels.forEach(
        (key, value) ->
            message.message(
                /* label */ 3,
                new ProtoMessage()
                    .number(/* key */ 1, text(key))
                    .number(/* str */ 2, text(value))));
    return message;
  }

  private ProtoMessage location(int id, Frame frame) {
    Function function = new Function(frame.name(), requireNonNullElse(frame.file(), ""));
    int functionId = functions.computeIfAbsent(function, unseen -> functions.size() + 1);
    ProtoMessage line =
        new ProtoMessage()
            .number(/* function_id */ 1, functionId)
            .number(/* line */ 2, frame.line());
    return new ProtoMessage()
        .number(/* id */ 1, id)
        .number(/* mapping_id */ 2, THE_MAPPING)
        .message(/* line */ 4, line);
  }

  /** With a system_name, pprof would cut off the template arguments that tell kernels apart. */
  private ProtoMessage function(int id, Function function) {
    return new ProtoMessage()
        .number(/* id */ 1, id)
        .number(/* name */ 2, text(function.name))
        .number(/* filename */ 4, text(function.file));
  }

  private int text(String text) {
    return texts.computeIfAbsent(text, unseen -> texts.size());
  }
}
