/** The agent's threads, which outlast interrupts, a full heap and a starved exit. */
package io.gpuspan.exporter.worker;
