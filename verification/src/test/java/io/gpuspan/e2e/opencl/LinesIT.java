package io.gpuspan.e2e.opencl;

import static net.bytebuddy.jar.asm.Opcodes.ACC_PUBLIC;
import static net.bytebuddy.jar.asm.Opcodes.ACC_STATIC;
import static net.bytebuddy.jar.asm.Opcodes.GETSTATIC;
import static net.bytebuddy.jar.asm.Opcodes.INVOKESTATIC;
import static net.bytebuddy.jar.asm.Opcodes.POP;
import static net.bytebuddy.jar.asm.Opcodes.RETURN;
import static net.bytebuddy.jar.asm.Opcodes.V17;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.incident.Findings;
import io.gpuspan.e2e.incident.Findings.Finding;
import io.gpuspan.e2e.incident.Tags;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.IntStream;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Lines stay right when there are very many, when code is replaced, and when it was inlined. */
class LinesIT {
  private static final Tags APP = new Tags(LinesApp.class);

  /** Lines 31 to 33 are copies of lines 5 to 7 of an inline function, and 34 of its line 20. */
  private static final String KOTLIN =
      """
      SMAP
      Made.kt
      Kotlin
      *S Kotlin
      *F
      + 1 Made.kt
      MadeKt
      + 2 Gpu.kt
      com/acme/GpuKt
      *L
      1#1,30:1
      5#2,3:31
      20:34
      *S KotlinDebug
      *F
      + 1 Made.kt
      MadeKt
      *L
      12#1:31,3
      13#1:34
      *E
      """;

  @ParameterizedTest
  @CsvSource({"1200, 1", "1, 1000"})
  void aLeakHasItsLineAfterManyOthersHaveFreedTheirMemory(int lines, int loaders)
      throws IOException {
    Jvm jvm =
        app(Jdk.JDK17, made(null, 0, LinesIT::borrow, IntStream.rangeClosed(1, lines).toArray()));
    assertLeaksHaveTheirLines(jvm.flags("-Dloaders=" + loaders));
  }

  @Test
  void andAfterMoreCallsThanThereAreSymbolsHaveBeenLoaded() throws IOException {
    byte[] made = made(null, 35, LinesIT::finish, IntStream.rangeClosed(1, 2000).toArray());
    assertLeaksHaveTheirLines(app(Jdk.JDK17, made));
  }

  @Test
  void theSameCodeInManyLoadersUsesUpNoFrames() throws IOException {
    byte[] made = made(null, 0, LinesIT::borrow, IntStream.rangeClosed(1, 100).toArray());
    assertLeaksHaveTheirLines(app(Jdk.JDK17, made).flags("-Dloaders=400").option("sample", "off"));
  }

  @ParameterizedTest
  @EnumSource
  void aRedefinedClassHasItsNewLines(Jdk jdk) throws IOException {
    Jvm jvm = app(jdk, made(null, 0, LinesIT::waitInBothWays, 10));
    assertThat(waits(redefining(jvm, made(null, 0, LinesIT::waitInBothWays, 20))))
        .containsExactly("Made.kt:10", "Made.kt:10", "Made.kt:20", "Made.kt:20");
  }

  @Test
  void alsoIfOnlyAnInlineFunctionHasMoved() throws IOException {
    Jvm jvm = app(Jdk.JDK17, made(KOTLIN, 0, LinesIT::waitInBothWays, 34));
    byte[] next = made(KOTLIN.replace("20:34", "21:34"), 0, LinesIT::waitInBothWays, 34);
    assertThat(waits(redefining(jvm, next)))
        .containsExactly("Gpu.kt:20", "Gpu.kt:20", "Gpu.kt:21", "Gpu.kt:21");
  }

  private static Jvm redefining(Jvm jvm, byte[] next) throws IOException {
    Files.write(jvm.folder().resolve("next"), next);
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", LinesApp.class.getName());
    manifest.getMainAttributes().putValue("Can-Redefine-Classes", "true");
    Path agent = jvm.folder().resolve("redefiner.jar");
    new JarOutputStream(Files.newOutputStream(agent), manifest).close();
    return jvm.flags("-javaagent:" + agent);
  }

  @Test
  void inlinedCodeHasTheLineWhereItIsWritten() throws IOException {
    assertThat(waits(app(Jdk.JDK17, made(KOTLIN, 0, LinesIT::waitInBothWays, 9, 32, 34))))
        .containsExactly(
            "Made.kt:9", "Made.kt:9", "Gpu.kt:6", "Gpu.kt:6", "Gpu.kt:20", "Gpu.kt:20");
  }

  private static Jvm app(Jdk jdk, byte[] made) throws IOException {
    Jvm jvm = Jvm.app(jdk, LinesApp.class, Libraries.APPLICATION);
    Files.write(jvm.folder().resolve("Made.class"), made);
    return jvm;
  }

  private static void assertLeaksHaveTheirLines(Jvm jvm) {
    Result result = jvm.flags("-Dleak=true").option("recorder", "flight").run().assertSuccess();
    for (Path file : List.of(result.spansFile(), result.folder().resolve("flight"))) {
      assertThat(Findings.in(file).all("memory_leak"))
          .map(Finding::line)
          .containsExactlyInAnyOrder(APP.line("binding"), APP.line("library"));
    }
    assertThat(result.notices()).isEmpty();
  }

  private static List<String> waits(Jvm jvm) {
    return jvm.run().assertSuccess().spans().named("clFinish").stream()
        .map(call -> call.text("code.file.path") == null ? call.parent() : call)
        .map(call -> call.text("code.file.path") + ":" + call.number("code.line.number"))
        .toList();
  }

  /** Each of the lines does the same, in {@code run} and in some methods that are never called. */
  private static byte[] made(
      @Nullable String sourceMap, int unused, Consumer<MethodVisitor> statement, int... lines) {
    ClassWriter made = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    made.visit(V17, ACC_PUBLIC, "Made", null, "java/lang/Object", null);
    made.visitSource("Made.kt", sourceMap);
    for (int i = 0; i <= unused; i++) {
      MethodVisitor code =
          made.visitMethod(ACC_PUBLIC | ACC_STATIC, i == 0 ? "run" : "m" + i, "()V", null, null);
      for (int line : lines) {
        Label start = new Label();
        code.visitLabel(start);
        code.visitLineNumber(line, start);
        statement.accept(code);
      }
      code.visitInsn(RETURN);
      code.visitMaxs(0, 0);
    }
    return made.toByteArray();
  }

  private static void borrow(MethodVisitor code) {
    code.visitMethodInsn(INVOKESTATIC, Type.getInternalName(Vendor.class), "borrow", "()V", false);
  }

  private static void finish(MethodVisitor code) {
    String queue = "Lorg/jocl/cl_command_queue;";
    code.visitFieldInsn(GETSTATIC, Type.getInternalName(LinesApp.class), "queue", queue);
    code.visitMethodInsn(INVOKESTATIC, "org/jocl/CL", "clFinish", "(" + queue + ")I", false);
    code.visitInsn(POP);
  }

  /** A binding's line is a constant, and a library's is found on the stack. */
  private static void waitInBothWays(MethodVisitor code) {
    finish(code);
    code.visitLdcInsn(1);
    code.visitMethodInsn(INVOKESTATIC, Type.getInternalName(Vendor.class), "run", "(I)V", false);
  }
}
