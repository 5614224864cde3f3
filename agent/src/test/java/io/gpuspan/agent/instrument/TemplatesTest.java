package io.gpuspan.agent.instrument;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.AdviceId;
import io.gpuspan.agent.advice.Bridge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import net.bytebuddy.asm.Advice.AllArguments;
import net.bytebuddy.asm.Advice.Argument;
import net.bytebuddy.asm.Advice.FieldValue;
import net.bytebuddy.asm.Advice.OnMethodEnter;
import net.bytebuddy.asm.Advice.OnMethodExit;
import net.bytebuddy.asm.Advice.This;
import net.bytebuddy.jar.asm.AnnotationVisitor;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.Handle;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TemplatesTest {
  /** Stands for a library's class. */
  public static final class Divider implements IntUnaryOperator {
    private final int dividend;

    public Divider(int dividend) {
      this.dividend = dividend;
    }

    @Override
    public int applyAsInt(int divisor) {
      return divisor < 0 ? 0 : dividend / divisor;
    }
  }

  static final class Around {
    @OnMethodEnter(suppress = Throwable.class)
    static void enter(
        @FieldValue("dividend") int dividend, @Argument(0) Object divisor, @AdviceId int advice) {
      Bridge.enter(dividend, divisor, advice);
    }
  }

  static final class Constructed {
    @OnMethodExit(suppress = Throwable.class)
    static void exit(@This Object self, @AllArguments Object[] arguments, @AdviceId int advice) {
      Bridge.tell(self instanceof IntUnaryOperator, arguments[0], advice);
    }
  }

  @SuppressWarnings("DoNotCallSuggester")
  static final class Broken {
    @OnMethodEnter(suppress = Throwable.class)
    static void enter() {
      throw new NoSuchMethodError();
    }
  }

  private static final class Listener extends Bridge {
    final List<String> heard = new ArrayList<>();

    Listener() {
      install(this);
    }

    @Override
    protected void abandon(Throwable cause) {
      heard.add("failed " + cause.getClass().getSimpleName());
    }

    @Override
    protected void onMark(long mark) {}

    @Override
    protected void onEnter(Object first, Object second, int advice) {
      heard.add("enter " + first + " " + second);
    }

    @Override
    protected void onTell(Object first, Object second, int advice) {
      heard.add("told " + first + " " + second);
    }

    @Override
    protected Object onExit(Throwable thrown, Object result, long number, int advice) {
      if (thrown != null) {
        heard.add("threw " + thrown.getClass().getSimpleName());
      } else {
        heard.add(result == NUMBER ? "returned " + number : "ended");
      }
      return result;
    }
  }

  private static final class OneMethod extends Binding {
    private final String name;
    private final Advice advice;

    OneMethod(String name, Advice advice) {
      this.name = name;
      this.advice = advice;
    }

    @Override
    public boolean advises(String className) {
      return true;
    }

    @Override
    public Advice advise(Member method) {
      return method.name().equals(name) ? advice : null;
    }
  }

  private final List<String> heard = new Listener().heard;

  /** No JVM runs version 99 yet, so the test sets it back after the rewriting. */
  @ParameterizedTest
  @ValueSource(ints = {Opcodes.V1_5, Opcodes.V1_8, Opcodes.V17, Opcodes.V25, 99})
  void aTemplateSeesFieldsArgumentsResultsAndExceptions(int version) throws Exception {
    IntUnaryOperator divider = divider(version, "applyAsInt", new Advice(Around.class) {});

    assertThat(divider.applyAsInt(3)).isEqualTo(4);
    assertThatThrownBy(() -> divider.applyAsInt(0)).isInstanceOf(ArithmeticException.class);
    assertThat(heard)
        .containsExactly("enter 12 3", "returned 4", "enter 12 0", "threw ArithmeticException");
  }

  @Test
  void aConstructorIsAdvisedOnlyAsItReturns() throws Exception {
    divider(Opcodes.V17, "<init>", new Advice(0, Advice.NOTHING) {});
    assertThat(heard).isEmpty();

    divider(Opcodes.V17, "<init>", new Advice(Constructed.class) {});
    divider(
        Opcodes.V17,
        "<init>",
        new Advice(0, Advice.NOTHING) {
          @Override
          public boolean runsAtReturn() {
            return true;
          }
        });
    assertThat(heard).containsExactly("told true 12", "told 12 null");
  }

  @Test
  void whatATemplateThrowsGoesToTheBridge() throws Exception {
    IntUnaryOperator divider = divider(Opcodes.V17, "applyAsInt", new Advice(Broken.class) {});

    assertThat(divider.applyAsInt(3)).isEqualTo(4);
    assertThat(heard).containsExactly("failed NoSuchMethodError", "returned 4");
    assertThatThrownBy(() -> divider.applyAsInt(0)).isInstanceOf(ArithmeticException.class);
  }

  @Test
  void aClassThatLacksTheTemplatesFieldStaysAsItIs() {
    byte[] other = ClassFile.find(Type.getInternalName(OneMethod.class), loader()).readable;

    assertThat(rewrite(other, "advises", new Advice(Around.class) {})).isNull();
  }

  @Test
  void theAgentsTemplatesSuppressEverythingAndUseNothingOfOursButTheBridge() throws IOException {
    Rules rules = new Rules();
    try (Stream<Path> files = Files.walk(Path.of("target/classes"))) {
      for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
        new ClassReader(Files.readAllBytes(file)).accept(rules, 0);
      }
    }

    assertThat(rules.templates).isNotEmpty().isEqualTo(rules.suppressing);
    assertThat(rules.used)
        .filteredOn(name -> name.contains("io/gpuspan/"))
        .containsOnly(Instrumenter.BRIDGE);
  }

  private static IntUnaryOperator divider(int version, String method, Advice advice)
      throws ReflectiveOperationException {
    byte[] original = ClassFile.find(Type.getInternalName(Divider.class), loader()).readable;
    original[7] = (byte) version;
    byte[] changed = rewrite(original, method, advice);
    byte[] file = changed == null ? original : changed;
    assertThat(file[7]).isEqualTo((byte) version);
    file[7] = (byte) Math.min(version, Opcodes.V17);
    Class<?> type =
        new ClassLoader(loader()) {
          final Class<?> defined = defineClass(null, file, 0, file.length);
        }.defined;
    return (IntUnaryOperator) type.getConstructor(int.class).newInstance(12);
  }

  private static byte[] rewrite(byte[] file, String method, Advice advice) {
    return new Instrumenter(List.of(new OneMethod(method, advice)), List.of())
        .transform(new ClassLoader() {}, "Library", null, null, file);
  }

  private static ClassLoader loader() {
    return TemplatesTest.class.getClassLoader();
  }

  /** Lists the methods that ByteBuddy copies, and the classes that their code uses. */
  private static final class Rules extends ClassVisitor {
    final List<String> templates = new ArrayList<>();
    final List<String> suppressing = new ArrayList<>();
    final List<String> used = new ArrayList<>();
    private String owner;

    Rules() {
      super(Opcodes.ASM9);
    }

    @Override
    public void visit(
        int version, int access, String name, String signature, String parent, String[] others) {
      owner = name;
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      String method = owner + "." + name + descriptor;
      return new MethodVisitor(api) {
        @Override
        public AnnotationVisitor visitAnnotation(String type, boolean visible) {
          if (type.startsWith("Lnet/bytebuddy/asm/Advice$OnMethod")) {
            templates.add(method);
          }
          return new AnnotationVisitor(api) {
            @Override
            public void visit(String key, Object value) {
              if (key.equals("suppress") && value.equals(Type.getType(Throwable.class))) {
                suppressing.add(method);
              }
            }
          };
        }

        @Override
        public void visitMethodInsn(int opcode, String type, String callee, String d, boolean i) {
          use(type);
        }

        @Override
        public void visitFieldInsn(int opcode, String type, String field, String d) {
          use(type);
        }

        @Override
        public void visitTypeInsn(int opcode, String type) {
          use(type);
        }

        @Override
        public void visitInvokeDynamicInsn(String callee, String d, Handle link, Object... more) {
          use(owner); // a lambda's body stays behind
        }

        private void use(String type) {
          if (templates.contains(method)) {
            used.add(type);
          }
        }
      };
    }
  }
}
