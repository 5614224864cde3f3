/**
 * A file as lines of text, which are offered to each format in turn. It counts what could not be
 * used.
 */
package io.gpuspan.tools.read.input;
