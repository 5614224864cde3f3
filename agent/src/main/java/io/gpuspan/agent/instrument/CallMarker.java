package io.gpuspan.agent.instrument;

import io.gpuspan.agent.advice.Mark;
import io.gpuspan.model.CallSite;
import io.gpuspan.model.api.CallKind;
import io.gpuspan.model.api.GpuApi;
import io.gpuspan.model.api.GpuFunction;
import net.bytebuddy.jar.asm.Handle;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;

/** Puts a {@link Mark} before each call in a method that may enter a binding. */
final class CallMarker extends MethodVisitor {
  private final Member caller;
  private final ClassRewriter rewriter;
  private final boolean inBinding;
  private int line;

  CallMarker(MethodVisitor code, Member caller, ClassRewriter rewriter) {
    super(Opcodes.ASM9, code);
    this.caller = caller;
    this.rewriter = rewriter;
    inBinding = rewriter.bindings.isInLibrary(caller);
  }

  @Override
  public void visitLineNumber(int line, Label start) {
    this.line = line;
    super.visitLineNumber(line, start);
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    Member callee = new Member(owner, name, descriptor, 0);
    long mark = markFor(callee);
    if (mark != 0) {
      announce(mark);
    }
    Handle wrapper = rewriter.nativeCalls.wrapperFor(opcode, callee);
    if (wrapper == null) {
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    } else {
      rewriter.changed = true;
      super.visitMethodInsn(
          Opcodes.INVOKESTATIC,
          wrapper.getOwner(),
          wrapper.getName(),
          wrapper.getDesc(),
          wrapper.isInterface());
    }
    // A binding's GPU function uses its mark up. Other callees may not, and it must not linger.
    if (mark != 0 && !(GpuApi.of(name) != null && rewriter.bindings.advise(owner))) {
      super.visitMethodInsn(Opcodes.INVOKESTATIC, Instrumenter.BRIDGE, "unmark", "()V", false);
    }
  }

  /** Points a method reference such as {@code Hip::hipDeviceSynchronize} at its wrapper. */
  @Override
  public void visitInvokeDynamicInsn(
      String name, String descriptor, Handle bootstrap, Object... arguments) {
    if (bootstrap.getName().equals("metafactory")
        && arguments[1] instanceof Handle target
        && target.getTag() == Opcodes.H_INVOKESTATIC) {
      Member callee = new Member(target.getOwner(), target.getName(), target.getDesc(), 0);
      Handle wrapper = rewriter.nativeCalls.wrapperFor(Opcodes.INVOKESTATIC, callee);
      if (wrapper != null) {
        rewriter.changed = true;
        arguments[1] = wrapper;
      }
    }
    super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
  }

  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    super.visitMaxs(maxStack + 2, maxLocals);
  }

  private long markFor(Member callee) {
    String name = callee.name();
    GpuFunction function = GpuFunction.named(name);
    if (function != null) {
      if (function.kind() == CallKind.CHATTY || name.equals(caller.name())) {
        return 0;
      }
      if (!inBinding) {
        return here(name);
      }
      return isHousekeeping(callee) ? Mark.ofBindingItself(name) : 0;
    }
    if (inBinding) {
      return 0;
    }
    if (rewriter.mentionsGpuFunction && isIndirect(callee) && GpuApi.of(caller.name()) == null) {
      return here(Mark.ANY_METHOD);
    }
    return rewriter.bindings.mark(callee) ? here(name) : 0;
  }

  /** JOCL, for one, waits for each non-blocking copy in a nested class, on a thread of its own. */
  private boolean isHousekeeping(Member callee) {
    return caller.owner().startsWith(callee.owner() + "$")
        && rewriter.bindings.advise(callee.owner());
  }

  private static boolean isIndirect(Member callee) {
    return callee.name().startsWith("invoke")
        && (callee.owner().equals("java/lang/invoke/MethodHandle")
            || callee.owner().equals("com/sun/jna/Function"));
  }

  private long here(String method) {
    String function = caller.owner().replace('/', '.') + "." + caller.name();
    return Mark.of(
        method,
        SourceMap.apply(rewriter.sourceMap, new CallSite(function, rewriter.sourceFile, line)));
  }

  private void announce(long mark) {
    rewriter.changed = true;
    super.visitLdcInsn(mark);
    super.visitMethodInsn(Opcodes.INVOKESTATIC, Instrumenter.BRIDGE, "mark", "(J)V", false);
  }
}
