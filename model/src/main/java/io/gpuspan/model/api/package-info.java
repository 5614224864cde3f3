/**
 * What is known of each GPU API's C functions by their names alone: whose they are, what they do,
 * and what their status codes are called.
 */
package io.gpuspan.model.api;
