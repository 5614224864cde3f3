package io.gpuspan.agent.instrument;

import static net.bytebuddy.jar.asm.Opcodes.ACC_NATIVE;
import static net.bytebuddy.jar.asm.Opcodes.ACC_PRIVATE;
import static net.bytebuddy.jar.asm.Opcodes.ACC_STATIC;
import static net.bytebuddy.jar.asm.Opcodes.ACC_SYNTHETIC;
import static net.bytebuddy.jar.asm.Opcodes.ASM9;
import static net.bytebuddy.jar.asm.Opcodes.INVOKESPECIAL;
import static net.bytebuddy.jar.asm.Opcodes.INVOKESTATIC;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.context.CallSites;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/** Rewrites one class. It loads no other class and computes no stack map frames. */
final class ClassRewriter extends ClassVisitor {
  final ClassFile file;
  final Bindings bindings;
  final NativeCalls nativeCalls;
  final boolean mentionsGpuFunction;
  @Nullable String sourceFile;
  @Nullable String sourceMap;
  boolean changed;

  /**
   * Whether the class is loaded already. The JVM then lets no method be added or cease to be
   * native.
   */
  private final boolean isLate;

  private final boolean isAdvised;
  private final boolean marksCalls;
  private final boolean mayRenameNatives;

  private ClassRewriter(
      ClassWriter writer,
      ClassFile file,
      @Nullable ClassLoader loader,
      Bindings bindings,
      boolean isLate) {
    super(ASM9, writer);
    this.file = file;
    this.bindings = bindings;
    this.isLate = isLate;
    nativeCalls = new NativeCalls(file, loader, bindings, isLate);
    mentionsGpuFunction = file.constants.mentionsGpuFunction();
    isAdvised = bindings.advise(file.name());
    marksCalls = CallSites.isApplications(loader);
    // JNA's direct mapping looks up a symbol for each native method, by the method's name.
    mayRenameNatives = !file.constants.mentions("com/sun/jna/Native");
  }

  /** Returns null if there is nothing to change. */
  static byte @Nullable [] rewrite(
      byte[] bytes, @Nullable ClassLoader loader, Bindings bindings, boolean isLate) {
    ClassFile file = new ClassFile(bytes);
    ClassWriter writer = new ClassWriter(file.reader, 0);
    ClassRewriter rewriter = new ClassRewriter(writer, file, loader, bindings, isLate);
    file.reader.accept(rewriter, 0);
    return rewriter.changed ? file.withOwnVersion(writer.toByteArray()) : null;
  }

  @Override
  public void visitSource(@Nullable String source, @Nullable String debug) {
    sourceFile = source;
    sourceMap = debug;
    super.visitSource(source, debug);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    Member method = new Member(file.name(), name, descriptor, access);
    boolean mayAdvise = isAdvised && !name.equals("<clinit>");
    Advice inner = mayAdvise ? bindings.adviceFor(method) : null;
    Advice around = mayAdvise ? bindings.adviceAround(method) : null;
    Advice advice = inner == null ? around : inner;
    Advice outer = inner == null ? null : around;
    if (advice != null && method.isNative() && mayRenameNatives && mayWrap(method)) {
      changed = true;
      MethodVisitor wrapper =
          super.visitMethod(access & ~ACC_NATIVE, name, descriptor, signature, exceptions);
      return wrapNative(outer == null ? wrapper : advised(wrapper, method, outer), method, advice);
    }
    MethodVisitor code = super.visitMethod(access, name, descriptor, signature, exceptions);
    if (method.isNative() || method.isAbstract()) {
      return code;
    }
    if (advice != null) {
      changed = true;
      code = advised(outer == null ? code : advised(code, method, outer), method, advice);
    }
    return marksCalls ? new CallMarker(code, method, this) : code;
  }

  /** Whether a native method can be given advice, which takes one more method. */
  private boolean mayWrap(Member method) {
    if (isLate) {
      Binding.tooLate(method.owner(), "its native methods get no java spans");
    }
    return !isLate;
  }

  /** Renames a native method, which the JVM links all the same, and calls it from the old name. */
  private MethodVisitor wrapNative(MethodVisitor wrapper, Member method, Advice advice) {
    int access = ACC_PRIVATE | ACC_SYNTHETIC | ACC_NATIVE | (method.access() & ACC_STATIC);
    Member renamed =
        new Member(
            method.owner(), Instrumenter.PREFIX + method.name(), method.descriptor(), access);
    super.visitMethod(access, renamed.name(), renamed.descriptor(), null, null).visitEnd();
    return new MethodVisitor(ASM9, wrapper) {
      @Override
      public void visitEnd() {
        Member plain =
            new Member(
                method.owner(), method.name(), method.descriptor(), method.access() & ~ACC_NATIVE);
        forward(wrapper, plain, advice, method.isStatic() ? INVOKESTATIC : INVOKESPECIAL, renamed);
      }
    };
  }

  /** Writes a whole advised body, which passes the receiver and parameters on to another method. */
  void forward(MethodVisitor writer, Member method, Advice advice, int opcode, Member target) {
    MethodVisitor code = advised(writer, method, advice);
    code.visitCode();
    int slot = 0;
    if (!method.isStatic()) {
      code.visitVarInsn(Opcodes.ALOAD, slot++);
    }
    for (Type parameter : Type.getArgumentTypes(method.descriptor())) {
      code.visitVarInsn(parameter.getOpcode(Opcodes.ILOAD), slot);
      slot += parameter.getSize();
    }
    code.visitMethodInsn(opcode, target.owner(), target.name(), target.descriptor(), false);
    code.visitInsn(Type.getReturnType(method.descriptor()).getOpcode(Opcodes.IRETURN));
    code.visitMaxs(slot + 2, slot);
    code.visitEnd();
  }

  private MethodVisitor advised(MethodVisitor code, Member method, Advice advice) {
    // Nothing can catch what a constructor throws, so its call might never end.
    MethodVisitor around =
        method.isConstructor() && !advice.runsAtReturn()
            ? code
            : new AdvisedCode(code, method, advice, file.version);
    Class<?> template = advice.template();
    return template == null
        ? around
        : Templates.around(around, file, method, template, advice.id());
  }

  @Override
  public void visitEnd() {
    nativeCalls.addWrappers(cv, this);
    super.visitEnd();
  }
}
