/**
 * Runs a Prometheus on loopback, with the shipped rules and dashboard, for {@code scripts/demo
 * --prometheus} and for the tests.
 */
package io.gpuspan.demo.prometheus;
