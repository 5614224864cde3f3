/** No GPU library: it tells when the application has set up JMX, so that gpuspan never does. */
package io.gpuspan.agent.binding.jmx;
