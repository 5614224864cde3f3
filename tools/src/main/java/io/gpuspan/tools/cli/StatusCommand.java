package io.gpuspan.tools.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuspan.tools.read.input.Lines;
import io.gpuspan.tools.read.recorder.RecorderFile;
import io.gpuspan.tools.status.Recorders;
import io.gpuspan.tools.status.StatusText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description =
        "Shows a JVM's sampling, exports, GPU calls in progress, outstanding work and live memory;"
            + " or lists the JVMs.")
final class StatusCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "PID",
      arity = "0..1",
      description =
          "A traced JVM, running or dead, or the path of its flight recorder. Without it, the"
              + " traced JVMs and the recorders that dead ones left are listed.")
  private @Nullable String process;

  @Override
  public Integer call() throws IOException {
    String text =
        process == null ? StatusText.ofAll(Recorders.all()) : StatusText.of(find(process));
    System.out.write(text.getBytes(UTF_8));
    System.out.flush();
    return ExitCode.OK;
  }

  private static RecorderFile find(String process) throws IOException {
    if (!process.strip().matches("[0-9]{1,18}")) {
      try (Lines input = new Lines(Path.of(process))) {
        RecorderFile recorder = RecorderFile.in(Path.of(process), input);
        if (recorder == null) {
          throw new IOException(process + " is neither a process id nor a flight recorder");
        }
        return recorder;
      }
    }
    long pid = Long.parseLong(process.strip());
    return Recorders.all().stream()
        .filter(recorder -> recorder.file().pid() == pid)
        .findFirst()
        .orElseThrow(
            () ->
                new IOException(
                    "process "
                        + pid
                        + " has no flight recorder that this user can read: it is not traced, has"
                        + " not used a GPU, has"
                        + " recorder=off, has exited cleanly, or is in another container"));
  }
}
