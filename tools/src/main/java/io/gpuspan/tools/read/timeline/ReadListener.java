package io.gpuspan.tools.read.timeline;

/** Hears how the reading goes. Its texts may hold any character that the files do. */
public interface ReadListener {
  ReadListener SILENT = new ReadListener() {};

  /**
   * Called many times a second during long work.
   *
   * @param total in the unit of {@code done}, or 0 if it is not known
   */
  default void progress(String work, long done, long total) {}

  /** Something that the user should know, such as how many lines were skipped. */
  default void note(String message) {}
}
