/**
 * The commands of {@code java -jar gpuspan-agent.jar}, one file each. A command reports a user's
 * mistake by throwing an {@code IOException} whose message names the cause.
 */
package io.gpuspan.tools.cli;
