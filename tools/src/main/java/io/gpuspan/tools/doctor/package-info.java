/**
 * Finds out what can be traced on this machine. Each GPU API is tried in a child JVM under the
 * agent, so that a driver that crashes or hangs becomes a finding.
 */
package io.gpuspan.tools.doctor;
