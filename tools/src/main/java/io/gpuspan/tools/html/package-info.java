/**
 * Writes a trace as one offline page: a timeline beside the report. The page, its style and its
 * scripts are the resources of this package.
 */
package io.gpuspan.tools.html;
