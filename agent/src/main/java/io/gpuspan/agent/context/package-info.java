/** Finds where a call comes from: the application's current span, and its line of code. */
package io.gpuspan.agent.context;
