package io.gpuspan.tools.read.timeline;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;

/** Room for what does not fit in memory. */
public final class ScratchFile {
  private ScratchFile() {}

  /** Opens a temporary file that disappears with the channel or the process. */
  public static FileChannel open() throws IOException {
    try {
      return FileChannel.open(Files.createTempFile("gpuspan", null), READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  static IOException failure(IOException cause) {
    return new IOException(
        "cannot write a temporary file in "
            + System.getProperty("java.io.tmpdir")
            + " ("
            + cause.getMessage()
            + "); name another folder with java -Djava.io.tmpdir=FOLDER",
        cause);
  }
}
