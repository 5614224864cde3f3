package io.gpuspan.agent.instrument;

import io.gpuspan.agent.advice.AdviceId;
import java.lang.annotation.Target;
import java.util.HashMap;
import java.util.Map;
import net.bytebuddy.ClassFileVersion;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.asm.Advice.ArgumentHandler;
import net.bytebuddy.asm.Advice.ExceptionHandler;
import net.bytebuddy.asm.Advice.OffsetMapping;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.dynamic.scaffold.TypeInitializer;
import net.bytebuddy.implementation.Implementation.Context;
import net.bytebuddy.implementation.Implementation.Context.FrameGeneration;
import net.bytebuddy.implementation.bytecode.StackManipulation;
import net.bytebuddy.implementation.bytecode.assign.Assigner;
import net.bytebuddy.implementation.bytecode.constant.IntegerConstant;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.pool.TypePool;
import net.bytebuddy.utility.AsmClassReader;
import org.jspecify.annotations.Nullable;

/**
 * Has ByteBuddy's {@code Advice} copy a template into a method. ByteBuddy loads when this class
 * does. It never asks the application's class loader for anything, so it cannot deadlock with one,
 * and knows the library's other types by name only.
 *
 * <p>A template is a static method with ByteBuddy's annotations, as in {@code InvokeAdvice}:
 *
 * <ul>
 *   <li>It only begins the call, with {@code Bridge.enter}. To take note of something without a
 *       span, or to advise a constructor on exit, it calls {@code Bridge.tell}.
 *   <li>It runs inside the library's class, so it can use the JDK, the library and {@code Bridge},
 *       but no other class of ours, and no lambda or helper method. To name the library's types,
 *       make it a {@code provided} dependency.
 *   <li>Each parameter has its value's declared type, or {@code Object}. A field must be declared
 *       in the advised class itself.
 *   <li>It has {@code suppress = Throwable.class}, so that the application never sees it fail.
 * </ul>
 *
 * <p>The jar holds only the part of ByteBuddy that today's templates need. If a new one gives a
 * {@code NoClassDefFoundError}, add that class to the filter in {@code agent/pom.xml}.
 */
final class Templates {
  private static final KnownFiles OWN_FILES = new KnownFiles(null);
  private static final TypePool OWN_TYPES = OWN_FILES.types();
  private static final Map<Class<?>, Advice> PARSED = new HashMap<>();

  private Templates() {}

  /**
   * Returns a visitor that passes a method's code on, with the template's code around it. The lock
   * also keeps two threads from initialising ByteBuddy's classes in opposite orders.
   */
  static synchronized MethodVisitor around(
      MethodVisitor code, ClassFile file, Member method, Class<?> template, int adviceId) {
    Advice advice = PARSED.get(template);
    if (advice == null) {
      advice = parse(template);
      PARSED.put(template, advice);
    }
    TypePool types = new KnownFiles(file).types();
    MethodDescription described = new DescribedMethod(method, adviceId, types);
    TypeDescription owner = described.getDeclaringType().asErasure();
    // A template has nothing newer than Java 17, and ByteBuddy refuses versions it does not know.
    ClassFileVersion version = ClassFileVersion.ofMinorMajor(Math.min(file.version, Opcodes.V17));
    FrameGeneration frames =
        file.version < Opcodes.V1_6 ? FrameGeneration.DISABLED : FrameGeneration.GENERATE;
    Context context =
        Context.Disabled.Factory.INSTANCE.make(
            owner, null, TypeInitializer.None.INSTANCE, version, version, frames);
    return advice.wrap(owner, described, code, context, types, 0, 0);
  }

  private static Advice parse(Class<?> template) {
    return Advice.withCustomMapping()
        .bind(AdviceId.class, new IdConstant())
        .with(AsmClassReader.Factory.Default.ASM_ONLY)
        .to(OWN_TYPES.describe(template.getName()).resolve(), OWN_FILES)
        .withExceptionHandler(new ExceptionHandler.Simple(new PassToBridge()));
  }

  /** Finds the class being rewritten, the JDK's, ByteBuddy's and our own. */
  private record KnownFiles(@Nullable ClassFile rewritten) implements ClassFileLocator {
    TypePool types() {
      return new TypePool.Default.WithLazyResolution(
          new TypePool.CacheProvider.Simple(),
          this,
          TypePool.Default.ReaderMode.FAST,
          AsmClassReader.Factory.Default.ASM_ONLY);
    }

    @Override
    public Resolution locate(String name) {
      String path = name.replace('.', '/');
      ClassFile file =
          rewritten != null && rewritten.name().equals(path)
              ? rewritten
              : ClassFile.find(path, Templates.class.getClassLoader());
      if (file == null) { // under a Security Manager, our loader may not read the JDK's files
        file = ClassFile.find(path, ClassLoader.getPlatformClassLoader());
      }
      return file == null ? new Resolution.Illegal(name) : new Resolution.Explicit(file.readable);
    }

    @Override
    public void close() {}
  }

  /** Fills a parameter that has {@link AdviceId}. */
  private static final class IdConstant implements OffsetMapping {
    @Override
    public Target resolve(
        TypeDescription owner,
        MethodDescription method,
        Assigner assigner,
        ArgumentHandler arguments,
        Sort sort) {
      int id = ((DescribedMethod) method).adviceId;
      return new Target.ForStackManipulation(IntegerConstant.forValue(id));
    }
  }

  /** Handles what a template suppresses. */
  private static final class PassToBridge extends StackManipulation.AbstractBase {
    @Override
    public Size apply(MethodVisitor code, Context context) {
      code.visitMethodInsn(
          Opcodes.INVOKESTATIC, Instrumenter.BRIDGE, "failed", "(Ljava/lang/Throwable;)V", false);
      return new Size(-1, 0);
    }
  }
}
