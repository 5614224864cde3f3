/**
 * A record of another tracer's log, before it has a date and a parent, and what the names in it
 * mean.
 */
package io.gpuspan.tools.read.entry;
