package io.gpuspan.demo.tree;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;

/** Prints each trace as a tree. The arguments are small files of OTLP JSON lines. */
public final class SpanTree {
  private final PrintStream out = new PrintStream(System.out, true, UTF_8);
  private final Map<String, List<Span>> byParent;

  private SpanTree(List<Span> spans) {
    byParent = spans.stream().sorted(comparingLong(Span::start)).collect(groupingBy(Span::parent));
  }

  public static void main(String[] files) throws IOException {
    List<Span> spans = new ArrayList<>();
    for (String file : files) {
      Files.readAllLines(Path.of(file)).stream().flatMap(Span::parse).forEach(spans::add);
    }
    SpanTree tree = new SpanTree(spans);
    for (Span root : tree.children("")) {
      tree.print(root, "", "");
      tree.out.println();
    }
  }

  private List<Span> children(String id) {
    return byParent.getOrDefault(id, List.of());
  }

  private void print(Span span, String branch, String indent) {
    String layer = span.attributes().getOrDefault("gpu.layer", "");
    String time = span.end() == span.start() ? "" : time(span.end() - span.start()); // a moment
    String line = "%-54s %-6s %9s  %s".formatted(branch + span.name(), layer, time, details(span));
    out.println(line.stripTrailing());
    List<Span> children = children(span.id());
    for (int i = 0; i < children.size(); i++) {
      boolean last = i == children.size() - 1;
      print(children.get(i), indent + (last ? "└─ " : "├─ "), indent + (last ? "   " : "│  "));
    }
  }

  private static String details(Span span) {
    StringJoiner details = new StringJoiner(", ");
    String line = span.attributes().get("code.line.number");
    add(details, span, "code.file.path", file -> Path.of(file).getFileName() + ":" + line);
    add(details, span, "gpu.copy.bytes", SpanTree::size);
    add(details, span, "gpu.memory.bytes", SpanTree::size);
    add(details, span, "gpu.kernel.grid_size", grid -> "grid " + grid);
    add(details, span, "gpu.kernel.vgpr_count", count -> count + " VGPRs");
    add(details, span, "gpu.queue.wait_ns", wait -> "waited " + time(Long.parseLong(wait)));
    add(details, span, "gpu.fallback.reason", reason -> "fell back: " + reason);
    add(details, span, "error.type", type -> "failed: " + type);
    return details.toString();
  }

  private static void add(StringJoiner details, Span span, String key, UnaryOperator<String> show) {
    String value = span.attributes().get(key);
    if (value != null) {
      details.add(show.apply(value));
    }
  }

  private static String time(long nanos) {
    return nanos < 1_000_000 ? "%.1f µs".formatted(nanos / 1e3) : "%.1f ms".formatted(nanos / 1e6);
  }

  private static String size(String text) {
    long bytes = Long.parseLong(text);
    return bytes < 1 << 20 ? bytes + " B" : "%.1f MiB".formatted(bytes / (double) (1 << 20));
  }
}
