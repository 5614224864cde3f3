package io.gpuspan.agent.instrument;

import static io.gpuspan.agent.instrument.Instrumenter.BRIDGE;

import io.gpuspan.agent.advice.Advice;
import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;

/**
 * Puts advice around a method's code. ByteBuddy could, but not quickly enough for a class with
 * hundreds of functions: see docs/architecture.md. This adds no local variable and no branch, so
 * the method's own stack map frames stay right. A template takes the place of the first line.
 *
 * <pre>
 * Bridge.enter(first, second, id);
 * try { ...; Bridge.exit(null, result, id); return result; }
 * catch (Throwable t) { Bridge.exit(t, id); throw t; }
 * </pre>
 */
final class AdvisedCode extends MethodVisitor {
  private static final int EXTRA_STACK = 4;

  private final Member method;
  private final Advice advice;
  private final int classVersion;
  private final Label start = new Label();

  AdvisedCode(MethodVisitor code, Member method, Advice advice, int classVersion) {
    super(Opcodes.ASM9, code);
    this.method = method;
    this.advice = advice;
    this.classVersion = classVersion;
  }

  @Override
  public void visitCode() {
    super.visitCode();
    if (!advice.runsAtReturn() && advice.template() == null) {
      passValues("enter");
    } else if (advice.runsAtReturn()) {
      // The first use of a class runs its loader, which must not overflow after the method's work.
      super.visitLdcInsn(Type.getObjectType(Instrumenter.BRIDGE));
      super.visitInsn(Opcodes.POP);
    }
    super.visitLabel(start);
  }

  private void passValues(String name) {
    load(advice.first());
    if (advice.second() == Advice.PAIR) {
      loadArray(List.of(0, 1));
    } else if (advice.second() == Advice.OBJECTS) {
      loadArray(objectParameters());
    } else {
      load(advice.second());
    }
    callBridge(name, "(Ljava/lang/Object;Ljava/lang/Object;I)V");
  }

  private List<Integer> objectParameters() {
    Type[] parameters = Type.getArgumentTypes(method.descriptor());
    List<Integer> indices = new ArrayList<>();
    for (int i = 0; i < parameters.length; i++) {
      if (parameters[i].getSort() == Type.OBJECT) {
        indices.add(i);
      }
    }
    return indices;
  }

  private void loadArray(List<Integer> indices) {
    super.visitIntInsn(Opcodes.SIPUSH, indices.size());
    super.visitTypeInsn(Opcodes.ANEWARRAY, "java/lang/Object");
    for (int i = 0; i < indices.size(); i++) {
      super.visitInsn(Opcodes.DUP);
      super.visitIntInsn(Opcodes.SIPUSH, i);
      load(indices.get(i));
      super.visitInsn(Opcodes.AASTORE);
    }
  }

  private void load(int index) {
    if (index == Advice.THIS && !method.isStatic()) {
      super.visitVarInsn(Opcodes.ALOAD, 0);
      return;
    }
    Type[] parameters = Type.getArgumentTypes(method.descriptor());
    int sort = index >= 0 && index < parameters.length ? parameters[index].getSort() : Type.VOID;
    int slot = method.isStatic() ? 0 : 1;
    for (int i = 0; i < Math.min(index, parameters.length); i++) {
      slot += parameters[i].getSize();
    }
    if (sort == Type.OBJECT || sort == Type.ARRAY) {
      super.visitVarInsn(Opcodes.ALOAD, slot);
    } else if (sort == Type.INT) {
      super.visitVarInsn(Opcodes.ILOAD, slot);
      box("Integer", "I");
    } else if (sort == Type.BOOLEAN) {
      super.visitVarInsn(Opcodes.ILOAD, slot);
      box("Boolean", "Z");
    } else if (sort == Type.LONG && advice.second() == Advice.PAIR) {
      super.visitVarInsn(Opcodes.LLOAD, slot);
      box("Long", "J");
    } else if (sort == Type.DOUBLE && advice.second() == Advice.PAIR) {
      super.visitVarInsn(Opcodes.DLOAD, slot);
      box("Double", "D");
    } else {
      super.visitInsn(Opcodes.ACONST_NULL);
    }
  }

  private void box(String name, String primitive) {
    String type = "java/lang/" + name;
    super.visitMethodInsn(
        Opcodes.INVOKESTATIC, type, "valueOf", "(" + primitive + ")L" + type + ";", false);
  }

  @Override
  public void visitInsn(int opcode) {
    if (!advice.runsAtReturn()) {
      exitIfReturn(opcode);
    } else if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
      passValues("tell");
    }
    super.visitInsn(opcode);
  }

  private void exitIfReturn(int opcode) {
    switch (opcode) {
      case Opcodes.IRETURN -> {
        super.visitInsn(Opcodes.DUP);
        super.visitInsn(Opcodes.I2L);
        exitWithNumber();
      }
      case Opcodes.LRETURN -> {
        super.visitInsn(Opcodes.DUP2);
        exitWithNumber();
      }
      case Opcodes.ARETURN -> returnObject();
      case Opcodes.RETURN, Opcodes.FRETURN, Opcodes.DRETURN -> {
        super.visitInsn(Opcodes.ACONST_NULL);
        callBridge("exit", "(Ljava/lang/Throwable;I)V");
      }
      default -> {}
    }
  }

  /** Puts null, for nothing thrown, beneath the long on the stack. */
  private void exitWithNumber() {
    super.visitInsn(Opcodes.ACONST_NULL);
    super.visitInsn(Opcodes.DUP_X2);
    super.visitInsn(Opcodes.POP);
    callBridge("exit", "(Ljava/lang/Throwable;JI)V");
  }

  private void exitWithObject() {
    super.visitInsn(Opcodes.ACONST_NULL);
    super.visitInsn(Opcodes.SWAP);
    callBridge("exit", "(Ljava/lang/Throwable;Ljava/lang/Object;I)Ljava/lang/Object;");
  }

  private void returnObject() {
    if (advice.replacesResult()) {
      exitWithObject();
      super.visitTypeInsn(
          Opcodes.CHECKCAST, Type.getReturnType(method.descriptor()).getInternalName());
    } else {
      super.visitInsn(Opcodes.DUP);
      exitWithObject();
      super.visitInsn(Opcodes.POP);
    }
  }

  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    if (!advice.runsAtReturn()) {
      exitIfThrown();
    }
    boolean makesArray = advice.second() == Advice.PAIR || advice.second() == Advice.OBJECTS;
    super.visitMaxs(maxStack + EXTRA_STACK + (makesArray ? 2 : 0), maxLocals);
  }

  /** The handler is declared last, so that the method's own come first. */
  private void exitIfThrown() {
    Label handler = new Label();
    super.visitTryCatchBlock(start, handler, handler, null);
    super.visitLabel(handler);
    if (classVersion >= Opcodes.V1_6) {
      super.visitFrame(Opcodes.F_FULL, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"});
    }
    super.visitInsn(Opcodes.DUP);
    callBridge("exit", "(Ljava/lang/Throwable;I)V");
    super.visitInsn(Opcodes.ATHROW);
  }

  private void callBridge(String name, String descriptor) {
    super.visitLdcInsn(advice.id());
    super.visitMethodInsn(Opcodes.INVOKESTATIC, BRIDGE, name, descriptor, false);
  }
}
