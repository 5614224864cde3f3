package io.gpuspan.agent.instrument;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.AdviceId;
import io.gpuspan.agent.advice.Bridge;
import io.gpuspan.agent.advice.CarrierAdvice;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.bytebuddy.asm.Advice.OnMethodEnter;
import net.bytebuddy.asm.Advice.This;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class InstrumenterTest {
  static final class Template {
    @OnMethodEnter(suppress = Throwable.class)
    static void enter(@This(optional = true) Object self, @AdviceId int advice) {
      Bridge.enter(self, null, advice);
    }
  }

  private static final class Everything extends Binding {
    private final Advice advice;

    Everything(Advice advice) {
      this.advice = advice;
    }

    @Override
    public boolean advises(String className) {
      return true;
    }

    @Override
    public Advice advise(Member method) {
      return method.isConstructor() ? null : advice;
    }

    @Override
    public boolean marks(Member callee) {
      return true;
    }
  }

  /** Defines its own, rewritten copy of each class in a package. */
  private static final class Rewriting extends ClassLoader {
    private final String prefix;
    private final Instrumenter instrumenter;
    final List<String> rewritten = new ArrayList<>();

    Rewriting(String prefix, Advice advice) {
      super(InstrumenterTest.class.getClassLoader());
      this.prefix = prefix;
      instrumenter = new Instrumenter(List.of(new Everything(advice)), List.of());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null || !name.startsWith(prefix)) {
        return super.loadClass(name, resolve);
      }
      try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
        return define(name, in.readAllBytes());
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }

    Class<?> define(String name, byte[] original) {
      byte[] changed = instrumenter.transform(this, name.replace('.', '/'), null, null, original);
      if (changed != null) {
        rewritten.add(name);
      }
      byte[] file = changed == null ? original : changed;
      return defineClass(name, file, 0, file.length);
    }
  }

  private final ClassLoader application = new ClassLoader() {};
  private final Instrumenter instrumenter = new Instrumenter(List.of(), List.of());

  /** picocli is Java 5 code, without stack map frames. The others have them; OkHttp is Kotlin. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "picocli.CommandLine",
        "com.fasterxml.jackson.core.json.UTF8StreamJsonParser",
        "com.sun.jna.Function",
        "okhttp3.internal.http2.Http2Connection"
      })
  void realClassesStillVerifyWithEveryMethodAdvisedAndEveryCallMarked(String name)
      throws ClassNotFoundException {
    assertVerifies(name, CarrierAdvice.NATIVE_CALL);
    assertVerifies(name, new Advice(Template.class) {});
  }

  private static void assertVerifies(String name, Advice advice) throws ClassNotFoundException {
    Rewriting loader = new Rewriting(name.substring(0, name.lastIndexOf('.')), advice);
    Class<?> type = loader.loadClass(name);

    // Reflection links a class, which verifies it, and runs none of it.
    assertThat(type.getDeclaredMethods()).isNotEmpty();
    for (Class<?> nested : type.getDeclaredClasses()) {
      assertThat(nested.getDeclaredMethods()).isNotNull();
    }
    assertThat(loader.rewritten).contains(name);
  }

  @ParameterizedTest
  @ValueSource(ints = {Opcodes.V1_1, Opcodes.V1_5, Opcodes.V1_6, Opcodes.V17})
  void callersOfAnyVersionAreMarked(int version) {
    Rewriting loader = new Rewriting("Caller", CarrierAdvice.NATIVE_CALL);

    assertThat(loader.define("Caller", caller(version, 1)).getDeclaredMethods()).hasSize(1);
    assertThat(loader.rewritten).containsExactly("Caller");
  }

  @Test
  void aClassFromTheFutureKeepsItsVersion() {
    assertThat(transform(caller(99, 1))[7]).isEqualTo((byte) 99);
  }

  @Test
  void aMethodThatWouldGrowTooLargeStaysAsItIs() {
    assertThat(transform(caller(Opcodes.V17, 100))).isNotNull();
    assertThat(transform(caller(Opcodes.V17, 20_000))).isNull();
  }

  @Test
  void aClassIsNotRewrittenTwice() {
    assertThat(transform(transform(caller(Opcodes.V17, 1)))).isNull();
  }

  @Test
  void aDamagedClassIsLeftToTheJvm() {
    byte[] whole = caller(Opcodes.V17, 1);
    for (int length = 0; length < whole.length - 2; length++) {
      assertThat(transform(Arrays.copyOf(whole, length))).isNull();
    }
  }

  @Test
  void aClassThatCallsNoBindingIsUntouched() throws IOException {
    try (InputStream in = CommandLine.class.getResourceAsStream("CommandLine.class")) {
      assertThat(transform(in.readAllBytes())).isNull();
    }
  }

  private byte[] transform(byte[] file) {
    return instrumenter.transform(application, "Caller", null, null, file);
  }

  private static byte[] caller(int version, int calls) {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(version, Opcodes.ACC_PUBLIC, "Caller", null, "java/lang/Object", null);
    MethodVisitor code = writer.visitMethod(Opcodes.ACC_STATIC, "run", "()V", null, null);
    for (int i = 0; i < calls; i++) {
      code.visitMethodInsn(Opcodes.INVOKESTATIC, "Hip", "hipDeviceSynchronize", "()V", false);
    }
    code.visitInsn(Opcodes.RETURN);
    code.visitMaxs(0, 0);
    return writer.toByteArray();
  }
}
