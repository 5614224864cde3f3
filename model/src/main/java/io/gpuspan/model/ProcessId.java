package io.gpuspan.model;

import java.io.File;
import java.io.IOException;

/** This process's id. */
public final class ProcessId {
  private ProcessId() {}

  /** Asks Linux, since {@code ProcessHandle} would fix the settings of the JDK's process reaper. */
  public static long get() {
    try {
      return Long.parseLong(new File("/proc/self").getCanonicalFile().getName());
    } catch (IOException | NumberFormatException notLinux) {
      return ProcessHandle.current().pid();
    }
  }
}
