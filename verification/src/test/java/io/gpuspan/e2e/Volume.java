package io.gpuspan.e2e;

import java.nio.file.Path;
import java.util.Map;

/** A small volume in memory, which only a private namespace has mounted. */
public final class Volume implements AutoCloseable {
  private final Child holder;
  private final Path mountPoint;

  public Volume(int mebibytes) {
    this(mebibytes, Folders.fresh("volume"));
  }

  /** It hides that folder from the JVMs that {@link #enter} the namespace, and from no others. */
  public Volume(int mebibytes, Path mountPoint) {
    this.mountPoint = mountPoint;
    String script = "mount -t tmpfs -o size=$0m none \"$1\" && echo mounted && exec cat";
    holder = Child.start(Map.of(), "unshare", "-rm", "sh", "-c", script, mebibytes, mountPoint);
    holder.awaitLine("mounted");
  }

  /** Returns the path by which any process reaches it. */
  public Path root() {
    return Path.of("/proc/" + holder.pid() + "/root" + mountPoint);
  }

  public long freeBytes() {
    return root().toFile().getUsableSpace();
  }

  public Jvm enter(Jvm jvm) {
    jvm.launcher(
        "nsenter", "--target", holder.pid(), "--user", "--mount", "--preserve-credentials");
    return jvm.launcher("env", "--chdir", jvm.folder());
  }

  @Override
  public void close() {
    holder.close();
  }
}
