/** Reads the tables and the text of AMD's rocprof, versions 1 to 3. */
package io.gpuspan.tools.read.rocprof;
