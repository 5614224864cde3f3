package io.gpuspan.tools.read.run;

import io.gpuspan.model.Attributes;

/**
 * One series of a {@code gpu.*} metric at one export, in the metric's own unit.
 *
 * @param isDelta it counts from the export before, and not from the start of the process
 * @param value a gauge's or counter's value, or a histogram's sum
 * @param count the values in a histogram
 * @param max the largest of those, or NaN
 */
public record MetricPoint(
    Attributes resource,
    String name,
    Attributes labels,
    long startNs,
    long timeNs,
    boolean isDelta,
    double value,
    long count,
    double max) {}
