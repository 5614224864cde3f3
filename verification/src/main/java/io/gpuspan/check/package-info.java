/**
 * The program in the bundle that {@code scripts/gpu-check} packs. It runs one workload on each GPU
 * API of a machine, with and without the agent, and judges the traces.
 */
package io.gpuspan.check;
