/** A Spring Boot service with Micrometer Tracing, whose requests hand work to one GPU thread. */
package io.gpuspan.demo.spring;
