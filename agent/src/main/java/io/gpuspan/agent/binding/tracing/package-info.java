/** What is the same for every tracer: when a thread's span changes, and the service's name. */
package io.gpuspan.agent.binding.tracing;
