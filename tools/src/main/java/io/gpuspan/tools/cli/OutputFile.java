package io.gpuspan.tools.cli;

import io.gpuspan.tools.read.input.Lines;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A command's output, which appears under its name only when it is complete. */
final class OutputFile implements Closeable {
  private static final Path STANDARD_OUTPUT = Path.of("-");

  private final Path target;
  private final @Nullable Path draft;
  private final OutputStream stream;

  private OutputFile(Path target, @Nullable Path draft, OutputStream stream) {
    this.target = target;
    this.draft = draft;
    this.stream = new BufferedOutputStream(stream, 1 << 16);
  }

  static OutputFile open(Path path, List<Path> inputs) throws IOException {
    if (path.equals(STANDARD_OUTPUT) || path.equals(Path.of("/dev/stdout"))) {
      // Not System.out, which would hide a full disk or a closed pipe.
      return new OutputFile(path, null, new FileOutputStream(FileDescriptor.out));
    }
    if (Files.isDirectory(path)) {
      throw new IOException("cannot write " + path + ": it is a folder");
    }
    try {
      if (!Files.exists(path)) {
        return drafted(path);
      }
      if (!Files.isRegularFile(path)) {
        return new OutputFile(path, null, Files.newOutputStream(path));
      }
      refuseInputs(path, inputs);
      if (!Files.isWritable(path)) {
        throw new AccessDeniedException(path.toString());
      }
      return drafted(path.toRealPath());
    } catch (NoSuchFileException e) {
      throw new IOException("cannot write " + path + ": no such folder", e);
    } catch (AccessDeniedException e) {
      throw new IOException("cannot write " + path + ": permission denied", e);
    }
  }

  private static void refuseInputs(Path path, List<Path> inputs) throws IOException {
    for (Path input : inputs) {
      Path file = input.equals(Lines.STANDARD_INPUT) ? Path.of("/dev/stdin") : input;
      if (Files.exists(file) && Files.isSameFile(file, path)) {
        throw new IOException("cannot write " + path + ": it is one of the inputs");
      }
    }
  }

  private static OutputFile drafted(Path target) throws IOException {
    Path draft = target.resolveSibling(".gpuspan-" + UUID.randomUUID() + ".part");
    OutputStream stream = Files.newOutputStream(draft, StandardOpenOption.CREATE_NEW);
    draft.toFile().deleteOnExit(); // Covers Ctrl-C.
    var permissions = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
    if (permissions != null && Files.exists(target)) {
      permissions.setPermissions(Files.getPosixFilePermissions(target));
    }
    return new OutputFile(target, draft, stream);
  }

  OutputStream stream() {
    return stream;
  }

  void commit() throws IOException {
    stream.close();
    publish();
  }

  /** Gives it its name already, for output that is of use however far it gets. */
  void publish() throws IOException {
    if (draft != null) {
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  @Override
  public void close() throws IOException {
    try {
      stream.close();
    } finally {
      if (draft != null) {
        Files.deleteIfExists(draft);
      }
    }
  }
}
