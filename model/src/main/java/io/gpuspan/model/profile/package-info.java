/**
 * The profile: what all of a process's GPU work came to, whether or not it has spans. The agent
 * writes it in intervals, and the commands add those up.
 */
package io.gpuspan.model.profile;
