package io.gpuspan.tools.cli;

import io.gpuspan.model.Notices;
import io.gpuspan.model.Redaction;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command line. */
@Command(
    name = "gpuspan",
    description = "Captures, explains, compares, converts and sends traces of GPU work.",
    subcommands = {
      ReportCommand.class,
      CompareCommand.class,
      ConvertCommand.class,
      SendCommand.class,
      StatusCommand.class,
      CaptureCommand.class,
      DoctorCommand.class,
      CommandLine.HelpCommand.class,
    },
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "",
      "Run a command:        java -jar gpuspan-agent.jar COMMAND",
      "Trace an application: java -javaagent:gpuspan-agent.jar=file=trace.jsonl ...",
      "Exit status: 0 done, 1 unusable input or failure, 2 wrong usage,",
      "             3 compare found a regression, 4 it suspects one."
    },
    mixinStandardHelpOptions = true,
    versionProvider = Commands.Version.class,
    scope = ScopeType.INHERIT)
public final class Commands {
  private static final String AGENT_OPTIONS =
      String.format("%nOptions of -javaagent:gpuspan-agent.jar=KEY=VALUE,KEY=VALUE:%n");

  private Commands() {}

  /**
   * Runs one command and returns its exit status.
   *
   * @param agentOptions the part of the help that describes the agent's options
   */
  public static int run(String[] arguments, String agentOptions) {
    CommandLine commands =
        new CommandLine(new Commands())
            .setExpandAtFiles(false)
            .setParameterExceptionHandler((e, unused) -> wrongUsage(e))
            .setExecutionExceptionHandler((e, command, unused) -> failed(e, command));
    commands
        .getHelpSectionMap()
        .put(
            UsageMessageSpec.SECTION_KEY_FOOTER_HEADING,
            help -> help.commandSpec().parent() == null ? AGENT_OPTIONS + agentOptions : "");
    try {
      return commands.execute(arguments);
    } catch (OutOfMemoryError e) {
      say(commands.getErr(), "out of memory; give Java more, as in java -Xmx2g -jar ...");
      return ExitCode.SOFTWARE;
    }
  }

  /** Prints one line on standard error. */
  static void say(PrintWriter err, String message) {
    err.println("gpuspan: " + Notices.printable(Redaction.text(message)));
    err.flush();
  }

  private static int wrongUsage(ParameterException e) {
    CommandLine command = e.getCommandLine();
    PrintWriter err = command.getErr();
    say(err, String.valueOf(e.getMessage()));
    UnmatchedArgumentException.printSuggestions(e, err);
    if (command.getParent() == null) {
      command.usage(err);
    } else {
      err.print(command.getHelp().fullSynopsis());
      err.println("Add --help for more.");
    }
    err.flush();
    return ExitCode.USAGE;
  }

  /** Anything but an I/O failure is a bug in gpuspan, and keeps its stack trace. */
  private static int failed(Exception e, CommandLine command) throws Exception {
    Throwable cause = e instanceof UncheckedIOException ? e.getCause() : e;
    if (!(cause instanceof IOException)) {
      throw e;
    }
    say(command.getErr(), Objects.requireNonNullElse(cause.getMessage(), cause.toString()));
    return ExitCode.SOFTWARE;
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      // Only the entry point's package is loaded with the jar's manifest.
      Package boot = ClassLoader.getSystemClassLoader().getDefinedPackage("io.gpuspan.boot");
      String version = boot == null ? null : boot.getImplementationVersion();
      return new String[] {"gpuspan " + Objects.requireNonNullElse(version, "(not packaged)")};
    }
  }
}
