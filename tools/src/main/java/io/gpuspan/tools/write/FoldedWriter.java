package io.gpuspan.tools.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuspan.model.Notices;
import io.gpuspan.tools.flame.FlameBuilder;
import io.gpuspan.tools.flame.FlameTree;
import io.gpuspan.tools.report.RunInput;
import io.gpuspan.tools.report.figures.Sums;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Folded stacks, as flamegraph.pl and speedscope read them: {@code a.A.run;a.B.go;blur 1500}. */
public final class FoldedWriter extends RunInput {
  /** Readers would take the number for the first of two weights. */
  private static final Pattern BEFORE_LAST_NUMBER = Pattern.compile(" (?=[\\d.]+$)");

  private final FlameBuilder stacks = new FlameBuilder(this);
  private final OutputStream out;

  /** The lines of a method are one frame here. */
  private static final class Branch {
    final Map<String, Branch> callees = new TreeMap<>();
    long ns;
  }

  public FoldedWriter(OutputStream out) {
    super(List.of());
    this.out = out;
  }

  @Override
  public void finish() throws IOException {
    FlameTree tree = stacks.flames().orFail().tree();
    Branch root = new Branch();
    List<Branch> byNumber = new ArrayList<>(List.of(root));
    Map<String, String> names = new HashMap<>();
    for (FlameTree.Node node : tree.nodes()) {
      String name = names.computeIfAbsent(node.frame.name(), FoldedWriter::inert);
      Branch caller = byNumber.get(node.caller == null ? 0 : node.caller.number);
      byNumber.add(caller.callees.computeIfAbsent(name, unseen -> new Branch()));
    }
    tree.samples()
        .forEach(
            (sample, ns) -> {
              Branch leaf = byNumber.get(sample.leaf().number);
              leaf.ns = Sums.plus(leaf.ns, ns);
            });
    write(root, new StringBuilder());
    out.flush();
  }

  private void write(Branch branch, StringBuilder stack) throws IOException {
    if (branch.ns > 0) {
      String line = BEFORE_LAST_NUMBER.matcher(stack).replaceFirst("_") + " " + branch.ns + "\n";
      out.write(line.getBytes(UTF_8));
    }
    int length = stack.length();
    for (Map.Entry<String, Branch> callee : branch.callees.entrySet()) {
      write(callee.getValue(), stack.append(length == 0 ? "" : ";").append(callee.getKey()));
      stack.setLength(length);
    }
  }

  /** The format has no escapes. */
  private static String inert(String name) {
    String text = Notices.printable(name).replace(';', ':').strip();
    return text.isEmpty() ? "unknown" : text;
  }
}
