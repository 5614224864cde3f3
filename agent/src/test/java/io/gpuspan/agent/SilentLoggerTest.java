package io.gpuspan.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.exporter.otlp.SilentLogger;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.junit.jupiter.api.Test;

/** A library upgrade that calls one more method of Logger must fail here, not in a user's JVM. */
class SilentLoggerTest extends ClassVisitor {
  private static final String LOGGER = "java/util/logging/Logger";

  private final Set<String> called = new TreeSet<>();

  SilentLoggerTest() {
    super(Opcodes.ASM9);
  }

  @Test
  void hasEveryMethodThatTheLibrariesCall() throws IOException {
    for (String path : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (new File(path).getName().matches("(opentelemetry|okhttp|okio|kotlin|jna).*\\.jar")) {
        scan(path);
      }
    }
    String silent = Type.getInternalName(SilentLogger.class);
    assertThat(
            Arrays.stream(SilentLogger.class.getMethods())
                .map(m -> m.getName() + Type.getMethodDescriptor(m).replace(silent, LOGGER)))
        .containsAll(called);
    assertThat(called).isNotEmpty();
  }

  private void scan(String path) throws IOException {
    try (ZipFile jar = new ZipFile(path)) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        // OkHttp's Android classes never load on a JVM.
        if (entry.getName().endsWith(".class") && !entry.getName().contains("/android/")) {
          new ClassReader(jar.getInputStream(entry)).accept(this, ClassReader.SKIP_DEBUG);
        }
      }
    }
  }

  @Override
  public MethodVisitor visitMethod(int access, String name, String type, String s, String[] e) {
    return new MethodVisitor(Opcodes.ASM9) {
      @Override
      public void visitMethodInsn(int op, String owner, String method, String type, boolean i) {
        if (owner.equals(LOGGER)) {
          called.add(method + type);
        }
      }
    };
  }
}
