/**
 * What scripts/bench runs: workloads, each a program of its own, and the driver that compares them
 * with and without the agent. docs/performance.md has the method.
 */
package io.gpuspan.bench;
