package io.gpuspan.agent.binding;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.Call;
import io.gpuspan.agent.advice.PlainFunction;
import io.gpuspan.hooks.record.EntryPoint;
import io.gpuspan.model.api.CallKind;
import io.gpuspan.model.api.GpuFunction;
import io.gpuspan.model.api.StatusNames;
import java.util.List;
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

  private static final int BLOCKING_PARAMETER = 2;
  private static final int MEMCPY_DEVICE_TO_HOST = 2;
  private static final Map<String, FunctionAdvice> SHARED = new ConcurrentHashMap<>();

  private final GpuFunction function;
  private final boolean creates;
  private final boolean takesDirection;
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
    returnsStatus = function.returnsStatus();
    String name = owner + "." + function.name();
    CallKind ifBlocking = waitParameter != NOTHING ? CallKind.SYNCHRONISING : function.kind();
    usual =
        new PlainFunction(
            new EntryPoint(binding, name, function.operation(), function.kind(), null), method);
    blocking =
        new PlainFunction(
            new EntryPoint(binding, name, function.operation(), ifBlocking, null), method);
  }

  /**
   * Returns the advice for a method, or null if the name is no GPU function's.
   *
   * @param binding the value of {@code gpu.binding}
   * @param owner what stands before the dot in the span's name
   */
  public static @Nullable FunctionAdvice of(
      String binding, String owner, String method, String descriptor) {
    return of(binding, owner, method, descriptor, method);
  }

  /** The same for a method whose name differs from its function's. */
  public static @Nullable FunctionAdvice of(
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

  /** Returns the index of the parameter that says whether a call waits for a download. */
  private static int waitParameter(GpuFunction function, String descriptor) {
    if (!function.takesDirection()) {
      return function.takesBlockingFlag() ? BLOCKING_PARAMETER : NOTHING;
    }
    int index = List.of(Type.getArgumentTypes(descriptor)).lastIndexOf(Type.INT_TYPE);
    return index < 0 ? NOTHING : index;
  }

  @Override
  public void enter(Call call) {
    enter(call, false);
  }

  /** The same for a binding whose Java code may block. See {@link Call#begin}. */
  public void enter(Call call, boolean mayPark) {
    PlainFunction chosen = choose(call.second());
    call.begin(chosen.entry(), chosen.method(), mayPark);
  }

  @Override
  protected @Nullable PlainFunction asPlainFunction(@Nullable Object second) {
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
    String message = thrown.getMessage();
    String status = message == null ? null : StatusNames.startOf(message);
    call.fail(status == null ? thrown.getClass().getName() : status, message);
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
