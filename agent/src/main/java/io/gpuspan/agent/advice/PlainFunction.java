package io.gpuspan.agent.advice;

import io.gpuspan.hooks.record.EntryPoint;
import io.gpuspan.model.api.CallKind;
import io.gpuspan.model.api.GpuFunction;

/**
 * The span of a GPU function's call. If the function's result is its status, the method's advice
 * need not run unless that span is wanted or the call fails. It extends {@link Advice} to have an
 * id, by which a thread remembers such a call.
 */
public final class PlainFunction extends Advice {
  final EntryPoint entry;
  final String method;
  final boolean isChatty;
  private final GpuFunction function;

  /**
   * Describes one way to call a function.
   *
   * @param method the name by which the application calls it
   */
  public PlainFunction(GpuFunction function, EntryPoint entry, String method) {
    this.function = function;
    this.entry = entry;
    this.method = method;
    isChatty = entry.kind() == CallKind.CHATTY;
  }

  /** See {@link Call#begin}. */
  public void begin(Call call, boolean mayPark) {
    call.begin(entry, method, mayPark);
  }

  boolean isOverloadOf(PlainFunction other) {
    return entry.name().equals(other.entry.name());
  }

  boolean isFailure(int status) {
    return function.isFailure(status);
  }
}
