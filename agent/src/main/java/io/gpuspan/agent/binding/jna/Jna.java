package io.gpuspan.agent.binding.jna;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.CarrierAdvice;
import io.gpuspan.agent.instrument.Binding;
import io.gpuspan.agent.instrument.ConstantPool;
import io.gpuspan.agent.instrument.Member;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The table of JNA's methods. Our own copy of JNA is never rewritten. */
public final class Jna extends Binding {
  private static final String FUNCTION = "com/sun/jna/Function";
  private static final String NATIVE = "com/sun/jna/Native";

  public Jna() {
    super(List.of(FUNCTION, NATIVE), "com.sun.jna");
  }

  @Override
  public void missed(String className) {
    DirectAdvice.jnaLoadedEarly = true;
  }

  @Override
  public @Nullable Advice advise(Member method) {
    String signature = method.name() + method.descriptor();
    if (signature.startsWith("invoke(Ljava/lang/reflect/Method;[Ljava/lang/Class;")) {
      return InvokeAdvice.ADVICE;
    }
    if (signature.startsWith("invoke([Ljava/lang/Object;Ljava/lang/Class;ZI)")) {
      return CarrierAdvice.NATIVE_CALL; // the arguments are converted by now
    }
    return signature.equals("register(Ljava/lang/Class;Lcom/sun/jna/NativeLibrary;)V")
        ? DirectAdvice.REGISTER
        : null;
  }

  /** A directly mapped method runs no Java code of JNA's, and must stay native under its name. */
  @Override
  public @Nullable Advice adviseNativeCall(Member callee, ConstantPool calleeConstants) {
    return DirectAdvice.of(callee, calleeConstants.mentions(NATIVE));
  }
}
