package io.gpuspan.e2e;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Describes a child JVM, then runs it.
 *
 * <pre>{@code
 * @OnEachJdk
 * void tracesTheLaunch(Jdk jdk) {
 *   Result result = Jvm.app(jdk, Transpose.class, 512).run();
 *   Spans spans = result.assertSuccess().spans().assertContract();
 *   Span kernel = spans.layer("device").operation("launch").single();
 *   assertThat(kernel.parent().name()).isEqualTo("clEnqueueNDRangeKernel");
 *
 *   Result report = Jvm.command(jdk, "report", result.spansFile()).run().assertSuccess();
 * }
 * }</pre>
 *
 * <p>An application runs under the agent with only {@code file=}, so that a test takes the path
 * that users get: set {@code sample} only for a test of that option or of more than 20,000 spans.
 * It runs in a fresh working folder under {@code target/e2e}, and inherits no {@code OTEL_*} or
 * {@code GPUSPAN_*} variable. Its class path is this module's main and test classes and {@code
 * target/lib}: the dependencies of compile and runtime scope, without OpenTelemetry, JUnit or
 * AssertJ.
 *
 * <p>To run one test class, from the root:
 *
 * <pre>
 * mvn verify -Dit.test=DemosIT -Dfailsafe.failIfNoSpecifiedTests=false
 * mvn verify -Dit.test=DemosIT -pl demo-apps,verification -Dgpuspan.jar=$PWD/agent/target/gpuspan-agent.jar
 * </pre>
 *
 * The second form does not rebuild the agent.
 */
public final class Jvm {
  private final Path folder;
  private final List<String> target;
  private final List<String> launcher = new ArrayList<>();
  private final List<String> flagsBeforeAgent = new ArrayList<>();
  private final List<String> flags = new ArrayList<>();
  private final List<String> classPath = new ArrayList<>();
  private final Map<String, String> options = new LinkedHashMap<>();
  private final Map<String, String> environment = new LinkedHashMap<>();
  private Path java;
  private Path agent;
  private String agentArguments;
  private Duration timeout = Duration.ofMinutes(3);

  private Jvm(Jdk jdk, String name, List<String> target, Object... arguments) {
    this.java = jdk.tool("java");
    this.folder = Folders.fresh(name + "-" + jdk.version());
    this.target = Stream.concat(target.stream(), texts(arguments).stream()).toList();
  }

  /** A main class under the agent. A static nested class of the test will do. */
  public static Jvm app(Jdk jdk, Class<?> main, Object... arguments) {
    return app(jdk, main.getName(), arguments);
  }

  /** The same by name, or by the path of a single source file, such as one that needs Java 25. */
  public static Jvm app(Jdk jdk, String main, Object... arguments) {
    String name = main.replaceFirst("\\.java$", "").replaceFirst(".*[./$]", "");
    Jvm jvm = new Jvm(jdk, name, List.of(main), arguments);
    return jvm.agentJar(Folders.AGENT_JAR)
        .classPath(inTarget("classes"), inTarget("test-classes"), inTarget("lib/*"))
        .option("file", jvm.folder.resolve(Result.SPANS));
  }

  /** An application's own jar under the agent, as {@code java -jar} runs it. */
  public static Jvm jar(Jdk jdk, Path jar, Object... arguments) {
    Jvm jvm = new Jvm(jdk, "jar", List.of("-jar", jar.toString()), arguments);
    return jvm.agentJar(Folders.AGENT_JAR).option("file", jvm.folder.resolve(Result.SPANS));
  }

  /** {@code java -jar gpuspan-agent.jar ARGUMENTS}. Give files by their absolute paths. */
  public static Jvm command(Jdk jdk, Object... arguments) {
    return new Jvm(jdk, "command", List.of("-jar", Folders.AGENT_JAR.toString()), arguments);
  }

  /** Returns the child's working folder, which exists already. */
  public Path folder() {
    return folder;
  }

  /** Sets one agent option. */
  public Jvm option(String key, Object value) {
    options.put(key, value.toString());
    return this;
  }

  /**
   * Writes the file that {@link Result#metrics} and {@link Accounts} read. The agent then times
   * every command, which it does not do by default.
   */
  public Jvm withMetrics() {
    return option("metrics-file", folder.resolve(Result.METRICS));
  }

  /** Takes an option away. Without {@code file}, an endpoint or another file must be set. */
  public Jvm withoutOption(String key) {
    options.remove(key);
    return this;
  }

  /** Exports spans to the receiver, and not to a file. */
  public Jvm exportTo(Receiver receiver) {
    return withoutOption("file").option("endpoint", receiver.url());
  }

  /** Gives the agent exactly this text. The options move to {@code GPUSPAN_*} variables. */
  public Jvm agentArguments(String text) {
    agentArguments = text;
    return this;
  }

  /** Starts another {@code java} than the JDK's. */
  public Jvm java(Path program) {
    java = program;
    return this;
  }

  /** Uses another copy of the agent. */
  public Jvm agentJar(Path jar) {
    agent = jar;
    return this;
  }

  /** Runs the application bare. */
  public Jvm withoutAgent() {
    agent = null;
    return this;
  }

  /** Puts the OpenTelemetry API, SDK and exporters on the application's class path. */
  public Jvm withOpenTelemetry() {
    return classPath(inTarget("lib-otel/*"));
  }

  /** Appends to the class path. */
  public Jvm classPath(Path... entries) {
    Arrays.stream(entries).map(Path::toString).forEach(classPath::add);
    return this;
  }

  /** Replaces the class path. */
  public Jvm onlyClassPath(Path... entries) {
    classPath.clear();
    return classPath(entries);
  }

  /** Adds JVM flags after {@code -javaagent}. */
  public Jvm flags(String... added) {
    flags.addAll(List.of(added));
    return this;
  }

  /** Adds JVM flags before {@code -javaagent}. */
  public Jvm flagsBeforeAgent(String... added) {
    flagsBeforeAgent.addAll(List.of(added));
    return this;
  }

  /** Sets an environment variable. */
  public Jvm env(String name, Object value) {
    environment.put(name, value.toString());
    return this;
  }

  /** Puts a program such as {@code strace -f} in front of {@code java}. */
  public Jvm launcher(Object... words) {
    launcher.addAll(texts(words));
    return this;
  }

  /** Limits each wait for the child, after which it is killed. The default is three minutes. */
  public Jvm timeout(Duration limit) {
    timeout = limit;
    return this;
  }

  /** Runs the child to its end, with empty input. Any exit status is returned, not thrown. */
  public Result run() {
    try (Child child = start()) {
      return child.await();
    }
  }

  /** Starts the child. Use the result in a try-with-resources statement. */
  public Child start() {
    List<String> command = new ArrayList<>(launcher);
    command.add(java.toString());
    command.addAll(unpackingPrivately());
    command.addAll(flagsBeforeAgent);
    if (agent != null) {
      command.add(agentFlag());
    }
    command.addAll(flags);
    if (!classPath.isEmpty()) {
      command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath)));
    }
    command.addAll(target);
    return Child.start(folder, environment, timeout, command);
  }

  /**
   * Bindings unpack native libraries under fixed names. A JVM crashes if another writes such a file
   * again after it was loaded, so no two children share a folder. A test's own flags come later.
   */
  private static List<String> unpackingPrivately() {
    Path temporary = Folders.fresh("tmp");
    return List.of("-Djava.io.tmpdir=" + temporary, "-Dorg.bytedeco.javacpp.cachedir=" + temporary);
  }

  private String agentFlag() {
    requireDestination();
    String text = agentArguments;
    if (text == null) {
      text = options.entrySet().stream().map(Object::toString).collect(joining(","));
    } else {
      options.forEach((key, value) -> environment.putIfAbsent(variable(key), value));
    }
    return "-javaagent:" + agent + (text.isEmpty() ? "" : "=" + text);
  }

  /** With no destination the agent would send to port 4318, which is not the test's own. */
  private void requireDestination() {
    if (Stream.of(options.keySet(), environment.keySet(), flags)
        .flatMap(settings -> settings.stream())
        .noneMatch(
            setting ->
                setting.matches(
                    "(?i)(|GPUSPAN_|-Dgpuspan.)(file|endpoint)(=.*)?"
                        + "|(-D)?otel.exporter.otlp(.traces)?.endpoint(=.*)?"))) {
      throw new IllegalStateException("Give the agent a file or an endpoint");
    }
  }

  private static String variable(String key) {
    return "GPUSPAN_" + key.toUpperCase(Locale.ROOT).replace('-', '_');
  }

  private static Path inTarget(String name) {
    return Folders.TARGET.resolve(name);
  }

  private static List<String> texts(Object... values) {
    return Arrays.stream(values).map(Object::toString).toList();
  }
}
