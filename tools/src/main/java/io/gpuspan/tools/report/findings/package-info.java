/** The detectors, one for each kind of finding. */
package io.gpuspan.tools.report.findings;
