package io.gpuspan.agent.binding;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.Call;
import io.gpuspan.agent.advice.PlainFunction;
import io.gpuspan.agent.instrument.Member;
import io.gpuspan.hooks.record.EntryPoint;
import io.gpuspan.model.api.CallKind;
import io.gpuspan.model.api.GpuFunction;
import io.gpuspan.model.api.StatusNames;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/**
 * Advice for a Java method that mirrors a GPU function, parameter for parameter. It gives the call
 * a span, and a symbolic error from the result, the {@code errcode_ret} or the exception.
 */
public final class FunctionAdvice extends Advice {
  /** OpenTelemetry's {@code error.type} for a failure of unknown kind. */
  private static final String UNKNOWN_ERROR = "_OTHER";

  private static final int MEMCPY_DEVICE_TO_HOST = 2;
  private static final Map<String, FunctionAdvice> SHARED = new ConcurrentHashMap<>();

  private final GpuFunction function;
  private final boolean creates;
  private final boolean takesDirection;
  private final boolean takesFlag;
  private final boolean returnsStatus;
  private final PlainFunction usual;
  private final PlainFunction blocking;

  private FunctionAdvice(
      String binding,
      String owner,
      String method,
      GpuFunction function,
      int errorParameter,
      int waitParameter) {
    super(errorParameter, waitParameter);
    this.function = function;
    creates = function.has(GpuFunction.Trait.CREATES);
    takesDirection = function.takesDirection();
    takesFlag = function.takesBlockingFlag();
    returnsStatus = function.returnsStatus();
    String name = (owner + "." + function.name()).intern(); // overloads compare it at each call
    usual = plain(binding, name, function.kind(), method);
    blocking =
        takesDirection || takesFlag ? plain(binding, name, CallKind.SYNCHRONISING, method) : usual;
  }

  private PlainFunction plain(String binding, String name, CallKind kind, String method) {
    EntryPoint entry = new EntryPoint(binding, name, function.operation(), kind, null);
    return new PlainFunction(function, entry, method);
  }

  /**
   * Returns the advice for a method, or null if the name is no GPU function's.
   *
   * @param binding the value of {@code gpu.binding}
   */
  public static @Nullable Advice of(String binding, Member method) {
    return of(binding, method, method.name());
  }

  /** The same for a method whose name differs from its function's. */
  public static @Nullable Advice of(String binding, Member method, String function) {
    return of(binding, method.simpleOwner(), method.name(), method.descriptor(), function);
  }

  /** The same for a binding without a class, whose spans are named as in {@code JNA.clFinish}. */
  public static @Nullable FunctionAdvice of(String binding, String function, String descriptor) {
    return of(binding, binding.toUpperCase(Locale.ROOT), function, descriptor, function);
  }

  private static @Nullable FunctionAdvice of(
      String binding, String owner, String method, String descriptor, String functionName) {
    GpuFunction function = GpuFunction.named(functionName);
    if (function == null) {
      return null;
    }
    int last = Type.getArgumentCount(descriptor) - 1;
    int errorParameter = function.has(GpuFunction.Trait.CREATES) && last >= 0 ? last : NOTHING;
    int waitParameter = waitParameter(function, descriptor);
    String key = binding + " " + owner + " " + method + " " + errorParameter + " " + waitParameter;
    if (!SHARED.containsKey(key)) {
      SHARED.putIfAbsent(
          key, new FunctionAdvice(binding, owner, method, function, errorParameter, waitParameter));
    }
    return SHARED.get(key);
  }

  /**
   * Finds what says whether a call waits for a download: a flag is the first int, a direction the
   * last.
   */
  private static int waitParameter(GpuFunction function, String descriptor) {
    Type[] types = Type.getArgumentTypes(descriptor);
    int found = NOTHING;
    for (int i = 0; i < types.length; i++) {
      if (types[i].getSort() == Type.INT || types[i].getSort() == Type.BOOLEAN) {
        found =
            function.takesDirection() || (function.takesBlockingFlag() && found < 0) ? i : found;
      }
    }
    return found;
  }

  @Override
  public void enter(Call call) {
    choose(call.second()).begin(call, false);
  }

  /** The same for a binding that boxes all arguments, in Java code that may park. */
  public void enter(Call call, Object[] arguments) {
    choose(waitArgument(arguments)).begin(call, true);
  }

  /** Returns the second value for a binding that boxes all arguments. */
  public @Nullable Object waitArgument(Object[] arguments) {
    Object found = null;
    for (int i = 0; i < arguments.length && (takesDirection || (takesFlag && found == null)); i++) {
      if (arguments[i] instanceof Integer || arguments[i] instanceof Boolean) {
        found = arguments[i];
      }
    }
    return found;
  }

  @Override
  public @Nullable PlainFunction asPlainFunction(@Nullable Object first, @Nullable Object second) {
    return returnsStatus && !creates ? choose(second) : null;
  }

  private PlainFunction choose(@Nullable Object second) {
    return waits(second) ? blocking : usual;
  }

  private boolean waits(@Nullable Object argument) {
    if (argument instanceof Integer number) { // a cl_bool is an int in JavaCPP
      return takesDirection ? number == MEMCPY_DEVICE_TO_HOST : number != 0;
    }
    return argument instanceof Boolean flag && flag;
  }

  @Override
  public void returned(Call call, long result) throws ReflectiveOperationException {
    if (creates) {
      created(call, call.first(), result == 0);
    } else if (returnsStatus) {
      check(call, (int) result);
    }
  }

  @Override
  public @Nullable Object returned(Call call, @Nullable Object result)
      throws ReflectiveOperationException {
    returned(call, result, call.first());
    return result;
  }

  /** Judges a result that may be a boxed status, for a binding that boxes its arguments too. */
  public void returned(Call call, @Nullable Object result, @Nullable Object lastArgument)
      throws ReflectiveOperationException {
    if (creates) {
      created(call, lastArgument, ErrorCell.isNull(result));
    } else if (returnsStatus && result instanceof Integer status) {
      check(call, status);
    }
  }

  @Override
  public void threw(Call call, Throwable thrown) {
    call.fail(thrown, true);
  }

  private void created(Call call, @Nullable Object cell, boolean isNull)
      throws ReflectiveOperationException {
    // An array is cheap to read, and a failed clLinkProgram may return a program all the same.
    int status = isNull || cell instanceof int[] ? ErrorCell.read(cell) : 0;
    if (status != 0) {
      check(call, status);
    } else if (isNull) {
      call.fail(UNKNOWN_ERROR, "returned null, and its status was not asked for");
    }
  }

  private void check(Call call, int status) {
    if (function.isFailure(status)) {
      call.fail(StatusNames.name(function.api(), status), null);
    }
  }
}
