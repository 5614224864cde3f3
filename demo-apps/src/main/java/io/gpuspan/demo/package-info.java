/**
 * Small GPU programs, most of which check their own results. None of them knows about the agent.
 * {@code scripts/demo} runs them.
 */
package io.gpuspan.demo;
