package io.gpuspan.tools.report.findings;

import io.gpuspan.model.Layer;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.TracedProcess;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds device nodes that a process tried to open and never could. Drivers probe for nodes that do
 * not exist, so a missing one counts only if the process got no device at all.
 */
public final class DeviceNodeDetector implements Detector {
  private static final Finding.Kind KIND =
      new Finding.Kind("device_node", "A device node could not be opened");
  private static final String MISSING = "ENOENT";
  private static final int MAX_NAMED = 6;

  private final BoundedGroups<Node, Attempts> nodes = new BoundedGroups<>(Attempts::new);

  private record Node(TracedProcess run, String path) {}

  private record Cause(TracedProcess run, String error) {}

  private static final class Attempts {
    @Nullable ReportSpan firstFailure;
    boolean opened;
  }

  @Override
  public Set<Layer> layers() {
    return Set.of(Layer.DRIVER);
  }

  @Override
  public void accept(ReportSpan span) {
    if (span.node != null) {
      Attempts attempts = nodes.of(new Node(span.run, span.node));
      // Of a node that did open, strace's spans show only the ioctls.
      if (span.error == null || !span.name.startsWith("open")) {
        attempts.opened = true;
      } else if (attempts.firstFailure == null) {
        attempts.firstFailure = span;
      }
    }
  }

  @Override
  public List<Finding> finish() {
    Set<TracedProcess> foundANode = new HashSet<>();
    Map<Cause, List<ReportSpan>> failures = new LinkedHashMap<>();
    for (Map.Entry<Node, Attempts> entry : nodes.entries()) {
      TracedProcess run = entry.getKey().run();
      ReportSpan failure = entry.getValue().firstFailure;
      if (entry.getValue().opened || failure == null) {
        foundANode.add(run);
        continue;
      }
      String error = String.valueOf(failure.error);
      failures.computeIfAbsent(new Cause(run, error), cause -> new ArrayList<>()).add(failure);
      if (!error.equals(MISSING)) {
        foundANode.add(run);
      }
    }
    failures
        .keySet()
        .removeIf(
            cause ->
                cause.error().equals(MISSING)
                    && (foundANode.contains(cause.run()) || cause.run().deviceSpans > 0));
    return failures.entrySet().stream()
        .map(e -> finding(e.getKey().error(), e.getValue()))
        .toList();
  }

  private static Finding finding(String error, List<ReportSpan> opens) {
    List<String> named = opens.stream().limit(MAX_NAMED).map(o -> String.valueOf(o.node)).toList();
    return KIND.at(
        opens.get(0),
        "Opening %s%s failed with %s, so the driver cannot use what is behind %s."
            .formatted(
                String.join(", ", named),
                opens.size() > MAX_NAMED ? " and " + (opens.size() - MAX_NAMED) + " more" : "",
                error,
                opens.size() == 1 ? "it" : "them"),
        advice(error));
  }

  private static String advice(String error) {
    return switch (error) {
      case "EACCES" ->
          "Add the user to the group that owns the node (see ls -l; usually render or video) and"
              + " log in again. In a container, pass that group with --group-add.";
      case "EPERM" ->
          "Allow the device in the container or service: --device for Docker, DeviceAllow= for"
              + " systemd.";
      case MISSING ->
          "Load the GPU's kernel driver. In a container, pass the nodes in: --device /dev/kfd"
              + " --device /dev/dri for AMD, --gpus all for NVIDIA.";
      default -> "Check with dmesg that the kernel driver is loaded and has found the device.";
    };
  }
}
