/**
 * What the options, the standard settings and the application say: where to export, and as whom.
 */
package io.gpuspan.exporter.settings;
