/** Follows Brave's tracers and spans, so that GPU work joins its request and has its name. */
package io.gpuspan.agent.binding.brave;
