/** The {@code capture} command: has a running JVM send every span for a while, and stores them. */
package io.gpuspan.tools.capture;
