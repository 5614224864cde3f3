package io.gpuspan.agent.advice;

import io.gpuspan.hooks.record.EntryPoint;

/**
 * Says that advice only gives a GPU function's call this span, and that a result of 0 is a success.
 * Such advice need not run unless the span is wanted.
 *
 * @param method the name by which the application calls it
 */
public record PlainFunction(EntryPoint entry, String method) {}
