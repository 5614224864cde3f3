/** Answers a scrape: the metrics under Prometheus's names, in its formats, over HTTP. */
package io.gpuspan.exporter.prometheus;
