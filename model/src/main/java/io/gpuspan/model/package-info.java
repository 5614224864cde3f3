/**
 * The event model: one finished piece of GPU work, whether it was traced live or read from a log.
 * Everything that exports, converts or explains GPU work consumes these types.
 */
package io.gpuspan.model;
