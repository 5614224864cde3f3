package io.gpuspan.hooks.flight;

/**
 * What tells slow work from stuck work, beside each queue's own progress; see life_signs.c.
 *
 * @param limitNs the {@code stall} option plus the time in which the process did not run, or 0
 * @param compiledAt when a compiler was last seen at work
 * @param backlogAt when any queue last finished a command that had taken long
 * @param javaHasRun false if a pause of the JVM may be all that keeps a Java call from returning
 */
public record LifeSigns(long limitNs, long compiledAt, long backlogAt, boolean javaHasRun) {}
