package io.gpuspan.e2e.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Spans;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Installs a clone of the last commit, and builds projects from the lines in the docs. */
class InstallIT {
  private static final String APP =
      """
      public class App {
        public static void main(String[] arguments) { work(); }
        static void work() { System.out.println("class path " + System.getProperty("java.class.path")); }
      }
      """;

  private static Path repository;
  private static String agent;

  @BeforeAll
  static void install() throws IOException {
    Path folder = Folders.fresh("install");
    repository = folder.resolve("repository");
    Path users = Path.of(System.getProperty("maven.repository"));
    linkAllBut("io", users, repository);
    linkAllBut("gpuspan", users.resolve("io"), repository.resolve("io"));
    Path clone = folder.resolve("gpuspan");
    Child.run("git", "clone", "--quiet", Folders.ROOT.toUri(), clone).assertSuccess();
    maven(clone, "-Dmaven.test.skip", "-pl", "agent", "-am", "install");
    String version = System.getProperty("gpuspan.version");
    agent = repository + "/io/gpuspan/gpuspan-agent/" + version + "/gpuspan-agent-" + version;
  }

  @Test
  void hasTheSourcesOfAllThatIsInTheJar() throws IOException {
    try (ZipFile sources = new ZipFile(agent + "-sources.jar")) {
      assertThat(PackagedJar.contents("gpuspan/io/gpuspan/").keySet())
          .filteredOn(name -> name.matches("[\\w/]+\\.classdata"))
          .isNotEmpty()
          .allMatch(
              name -> sources.getEntry("io/gpuspan/" + name.replace("classdata", "java")) != null);
      assertThat(sources.getEntry("c/record/record.h")).isNotNull();
    }
  }

  @Test
  void namesTheLicenceOfEachBundledLibrary() throws IOException {
    Map<String, String> notices = PackagedJar.contents("META-INF/");
    Result list =
        maven(
            repository.resolveSibling("gpuspan"),
            "-pl",
            "agent",
            "dependency:list",
            "-DincludeScope=runtime",
            "-DexcludeGroupIds=io.gpuspan",
            "-DexcludeArtifactIds=annotations");

    assertThat(Pattern.compile("([\\w.]+):[\\w.-]+:jar:").matcher(list.stdout()).results())
        .hasSizeGreaterThan(10)
        .allSatisfy(
            library ->
                assertThat(notices.get("licenses/THIRD-PARTY.txt"))
                    .contains("\n" + library.group(1) + " "));
    assertThat(notices).containsKeys("AL2.0", "LICENSE", "NOTICE", "licenses/ASM");
  }

  @Test
  void aMavenProjectRunsUnderIt() throws IOException {
    Path project = project();
    Files.writeString(
        project.resolve("pom.xml"),
        "<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId>"
            + "<artifactId>shop</artifactId><version>1</version><build><plugins>"
            + documented("xml")
            + "</plugins></build></project>");

    maven(project, "dependency:copy@gpuspan");

    Path flag = project.resolve("target/gpuspan-agent.jar");
    assertThat(flag).hasSameBinaryContentAs(Path.of(agent + ".jar"));
    assertTraced(
        project, Jdk.JDK17.tool("java"), "-javaagent:" + flag, "-cp", compiled(project), "App");
  }

  @Test
  void aGradleProjectRunsUnderIt() throws IOException {
    Path project = project();
    Files.writeString(project.resolve("settings.gradle"), "");
    Files.writeString(
        project.resolve("build.gradle"),
        "plugins { id 'application' }\napplication.mainClass = 'App'\n" + documented("groovy"));

    assertTraced(
        project,
        Folders.installed("gradle").resolve("bin/gradle"),
        "--no-daemon",
        "--offline",
        "--gradle-user-home=" + project.resolve("home"),
        "--project-dir=" + project,
        "-Dmaven.repo.local=" + repository,
        "run");
  }

  private static void assertTraced(Path project, Object... command) {
    Path file = project.resolve("spans.jsonl");
    Map<String, String> environment =
        Map.of(
            "GPUSPAN_FILE", file.toString(),
            "GPUSPAN_METHODS", "App#work",
            "JAVA_HOME", Jdk.JDK17.home().toString());
    try (Child child = Child.start(environment, command)) {
      assertThat(child.await().assertSuccess().stdout())
          .contains("class path")
          .doesNotContain("opentelemetry");
    }
    assertThat(Spans.read(file).names()).contains("App.work");
  }

  private static Path project() throws IOException {
    Path project = Folders.fresh("project");
    Path sources = Files.createDirectories(project.resolve("src/main/java"));
    Files.writeString(sources.resolve("App.java"), APP);
    return project;
  }

  private static Path compiled(Path project) {
    Path source = project.resolve("src/main/java/App.java");
    Child.run(Jdk.JDK17.tool("javac"), "-d", project, source).assertSuccess();
    return project;
  }

  private static String documented(String language) {
    String page = Folders.read(Folders.ROOT.resolve("docs/how-to/set-up.md"));
    int start = page.indexOf('\n', page.indexOf("```" + language));
    return page.substring(start, page.indexOf("```", start));
  }

  private static Result maven(Path project, String... arguments) {
    List<String> start =
        List.of(
            "mvn", "--batch-mode", "-Dmaven.repo.local=" + repository, "-f", project.toString());
    return Child.run(Stream.concat(start.stream(), Stream.of(arguments)).toArray()).assertSuccess();
  }

  /** The test installs nothing of the project's in the user's repository, but shares the rest. */
  private static void linkAllBut(String name, Path from, Path to) throws IOException {
    Files.createDirectories(to);
    try (Stream<Path> entries = Files.list(from)) {
      for (Path entry : entries.filter(path -> !path.endsWith(name)).toList()) {
        Files.createSymbolicLink(to.resolve(entry.getFileName()), entry);
      }
    }
  }
}
