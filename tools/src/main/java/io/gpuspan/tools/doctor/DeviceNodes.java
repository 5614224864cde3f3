package io.gpuspan.tools.doctor;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The device files through which runtimes reach a GPU. */
final class DeviceNodes {
  private static final String SUBJECT = "device node";
  private static final String NAMES = "kfd|dxg|nvidia(ctl|-uvm|\\d+)|renderD\\d+";

  private DeviceNodes() {}

  static List<Check> check() throws IOException {
    return check(Path.of("/dev"), node -> Files.isReadable(node) && Files.isWritable(node));
  }

  static List<Check> check(Path dev, Predicate<Path> mayOpen) throws IOException {
    List<Check> checks = new ArrayList<>();
    for (Path folder : List.of(dev, dev.resolve("dri"))) {
      for (Path node : nodesIn(folder)) {
        checks.add(mayOpen.test(node) ? Check.ok(SUBJECT, node.toString()) : denied(node));
      }
    }
    if (checks.isEmpty()) {
      String advice = "In a container, pass --gpus all, or --device /dev/kfd --device /dev/dri.";
      checks.add(Check.none(SUBJECT, "no GPU in " + dev, advice));
    }
    return checks;
  }

  private static List<Path> nodesIn(Path folder) throws IOException {
    if (!Files.isDirectory(folder) || !Files.isReadable(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> file.toFile().getName().matches(NAMES) && Files.exists(file))
          .sorted()
          .toList();
    }
  }

  private static Check denied(Path node) throws IOException {
    PosixFileAttributes file = Files.readAttributes(node, PosixFileAttributes.class);
    String group = file.group().getName();
    String advice =
        file.permissions().contains(PosixFilePermission.GROUP_WRITE) && !group.equals("root")
            ? "Join its group and log in again: sudo usermod -aG " + group + " $USER"
            : "Give it to a group such as render, with mode 0660, in a udev rule.";
    return Check.warn(SUBJECT, node + " cannot be opened by this user", advice);
  }
}
