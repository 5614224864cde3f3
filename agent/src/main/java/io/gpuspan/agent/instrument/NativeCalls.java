package io.gpuspan.agent.instrument;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.model.api.GpuApi;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.Handle;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/**
 * Advises native methods from the calling side: the caller gets a private method that holds the
 * advice and the call. See {@link Binding#adviseNativeCall}.
 */
final class NativeCalls {
  private static final int ACCESS =
      Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC;

  private record Wrapper(Member method, int opcode, Member callee, Advice advice) {}

  private final ClassFile caller;
  private final @Nullable ClassLoader loader;
  private final Bindings bindings;
  private final boolean isLate;
  private final Map<String, @Nullable ClassFile> owners = new HashMap<>();
  private final Map<String, Wrapper> wrappers = new LinkedHashMap<>();

  NativeCalls(ClassFile caller, @Nullable ClassLoader loader, Bindings bindings, boolean isLate) {
    this.isLate = isLate;
    this.caller = caller;
    this.loader = loader;
    this.bindings = bindings;
    owners.put(caller.name(), caller);
  }

  /** Returns the static method to call instead, or null to leave the call as it is. */
  @Nullable Handle wrapperFor(int opcode, Member call) {
    ClassFile owner = opcode == Opcodes.INVOKEINTERFACE ? null : ownerOf(call);
    Member callee = owner == null ? null : owner.nativeMethod(call.name(), call.descriptor());
    if (owner == null || callee == null || !canForward(opcode, callee)) {
      return null;
    }
    Advice advice = bindings.adviceForNativeCall(callee, owner.constants);
    // A class that is loaded already cannot be given a method.
    if (advice == null || isLate) {
      return null;
    }
    String receiver = callee.isStatic() ? "" : "L" + callee.owner() + ";";
    String descriptor = "(" + receiver + callee.descriptor().substring(1);
    String name = Instrumenter.PREFIX + callee.owner().replace('/', '$') + "$" + callee.name();
    Member method = new Member(caller.name(), name, descriptor, ACCESS);
    wrappers.putIfAbsent(name + descriptor, new Wrapper(method, opcode, callee, advice));
    return new Handle(
        Opcodes.H_INVOKESTATIC, caller.name(), name, descriptor, caller.isInterface());
  }

  void addWrappers(ClassVisitor writer, ClassRewriter rewriter) {
    for (Wrapper wrapper : wrappers.values()) {
      Member method = wrapper.method;
      MethodVisitor code =
          writer.visitMethod(ACCESS, method.name(), method.descriptor(), null, null);
      rewriter.forward(code, method, wrapper.advice, wrapper.opcode, wrapper.callee);
    }
  }

  private @Nullable ClassFile ownerOf(Member call) {
    boolean isGpuFunction = GpuApi.of(call.name()) != null;
    if (isGpuFunction && bindings.advise(call.owner()) && bindings.isInLibrary(call)) {
      return null; // its binding has advised the function already
    }
    if (loader != null && isGpuFunction && !owners.containsKey(call.owner())) {
      owners.put(call.owner(), ClassFile.find(call.owner(), loader));
    }
    return owners.get(call.owner());
  }

  /** The verifier allows a call to a superclass or a protected method only on {@code this}. */
  private boolean canForward(int opcode, Member callee) {
    if (caller.isInterface() && caller.version < Opcodes.V1_8) {
      return false;
    }
    return callee.owner().equals(caller.name())
        || (opcode != Opcodes.INVOKESPECIAL && (callee.access() & Opcodes.ACC_PROTECTED) == 0);
  }
}
