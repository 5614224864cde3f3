/**
 * Reads the core's profile, interval by interval, and looks at threads that leave a device idle.
 */
package io.gpuspan.exporter.profile;
