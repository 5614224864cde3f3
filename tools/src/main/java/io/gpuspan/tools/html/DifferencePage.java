package io.gpuspan.tools.html;

import com.fasterxml.jackson.core.JsonGenerator;
import io.gpuspan.tools.flame.FlameBuilder;
import io.gpuspan.tools.report.RunInput;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One flame graph of two runs, coloured by what changed. */
public final class DifferencePage {
  private record Side(String name, FlameBuilder stacks) {}

  private final List<Side> sides = new ArrayList<>();

  /** Takes a run before it is read. The first is the earlier one. */
  public void add(Path name, RunInput run) {
    sides.add(new Side(name.toString(), new FlameBuilder(run)));
  }

  /** {@code scale} is how much more work the later run was given, or NaN if that is unknown. */
  public void write(double scale, OutputStream out) throws IOException {
    Template page = new Template("difference.html", out);
    JsonGenerator json = page.json;
    ShortNames shortNames = new ShortNames();
    json.writeArrayFieldStart("sides");
    for (Side side : sides) {
      json.writeStartObject();
      json.writeStringField("name", side.name);
      json.writeFieldName("flames");
      FlameEncoder.write(side.stacks.flames(), json, shortNames);
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeObjectField("scale", Double.isFinite(scale) && scale > 0 ? scale : null);
    json.writeFieldName("shortNames");
    shortNames.write(json);
    page.finish();
  }
}
