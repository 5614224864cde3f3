/**
 * Decides which batches are worth exporting. It sees only a summary of each, once the device has
 * finished, so that slow and failed work can be kept whatever the policy.
 */
package io.gpuspan.exporter.sampling;
