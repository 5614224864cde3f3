/**
 * Adds up device time by stack, with the kernel as the leaf. The page, the folded stacks and the
 * pprof file are all written from this one tree.
 */
package io.gpuspan.tools.flame;
