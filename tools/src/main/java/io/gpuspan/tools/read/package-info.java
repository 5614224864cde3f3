/**
 * Reads the agent's own files and other tracers' logs into events. {@link
 * io.gpuspan.tools.read.Logs} is the way in; each format has a package, and is recognised by its
 * content.
 */
package io.gpuspan.tools.read;
