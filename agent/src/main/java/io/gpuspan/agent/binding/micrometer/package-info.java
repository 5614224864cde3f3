/** Learns a request's name and tags from Micrometer, which gives them to a span only at its end. */
package io.gpuspan.agent.binding.micrometer;
