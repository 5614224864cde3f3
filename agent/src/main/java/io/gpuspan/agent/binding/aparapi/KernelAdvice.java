package io.gpuspan.agent.binding.aparapi;

import com.aparapi.Kernel;
import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.AdviceId;
import io.gpuspan.agent.advice.Bridge;
import io.gpuspan.agent.advice.Call;
import io.gpuspan.hooks.record.EntryPoint;
import io.gpuspan.model.Operation;
import java.util.Objects;
import net.bytebuddy.asm.Advice.FieldValue;
import net.bytebuddy.asm.Advice.OnMethodEnter;
import org.jspecify.annotations.Nullable;

/** Gives spans to the methods of {@code Kernel}. */
final class KernelAdvice extends Advice {
  /** For the runner's put and get, which the kernel's 42 overloads call. */
  static final class CopyTemplate {
    @OnMethodEnter(suppress = Throwable.class)
    static void enter(
        @FieldValue("kernel") Kernel kernel,
        @FieldValue("explicit") boolean explicit,
        @AdviceId int advice) {
      if (explicit) { // otherwise they do nothing
        Bridge.enter(kernel, null, advice);
      }
    }
  }

  static final Advice EXECUTE = new KernelAdvice(null, "execute", Operation.LAUNCH, true);
  static final Advice COMPILE = new KernelAdvice(null, "compile", Operation.BUILD, false);
  static final Advice PUT = new KernelAdvice(CopyTemplate.class, "put", Operation.COPY, false);
  static final Advice GET = new KernelAdvice(CopyTemplate.class, "get", Operation.COPY, true);
  static final Advice DISPOSE = new KernelAdvice(null, "dispose", Operation.FREE, false);

  /** For the native method that builds the program, which the first execution reaches too. */
  static final Advice COMPILE_ON_FIRST_USE =
      new Advice() {
        @Override
        protected void enter(Call call) {
          Object kernel = enclosingKernel(call);
          if (kernel != null) {
            ((KernelAdvice) COMPILE).begin(call, kernel);
          }
          call.attach();
        }

        @Override
        protected void returned(Call call, long program) {
          if (program == 0) {
            call.fail("CL_BUILD_PROGRAM_FAILURE", null);
          }
        }
      };

  private final String method;
  private final Operation operation;
  private final boolean waits;

  private KernelAdvice(
      @Nullable Class<?> template, String method, Operation operation, boolean waits) {
    super(THIS, NOTHING, template);
    this.method = method;
    this.operation = operation;
    this.waits = waits;
  }

  /** Returns the kernel whose execution or compilation a call inside Aparapi belongs to. */
  static @Nullable Object enclosingKernel(Call call) {
    Call enclosing = call.enclosing();
    EntryPoint entry = enclosing == null ? null : enclosing.entry();
    return enclosing != null && entry != null && "aparapi".equals(entry.binding())
        ? enclosing.first()
        : null;
  }

  @Override
  protected void enter(Call call) {
    if (!call.continuesOuter()) { // an execution passes through three or four overloads
      begin(call, Objects.requireNonNull(call.first()));
    }
  }

  private void begin(Call call, Object kernel) {
    EntryPoints entries = EntryPoints.of(kernel.getClass());
    String name = operation == Operation.LAUNCH ? entries.className : null;
    call.begin(entries.get(method, operation, waits, name), method, true);
  }
}
