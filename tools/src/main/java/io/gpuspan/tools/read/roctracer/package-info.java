/** Reads the text of AMD's roctracer. */
package io.gpuspan.tools.read.roctracer;
