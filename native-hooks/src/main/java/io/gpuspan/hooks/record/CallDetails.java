package io.gpuspan.hooks.record;

import io.gpuspan.model.Attributes;
import org.jspecify.annotations.Nullable;

/** What only some Java calls have: a failure's message, and the attributes that a binding put. */
public record CallDetails(@Nullable String message, Attributes attributes) {}
