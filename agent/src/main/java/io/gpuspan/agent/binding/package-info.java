/**
 * One package for each Java library that reaches a GPU. Here is the advice that they share, for a
 * method that mirrors a C function.
 */
package io.gpuspan.agent.binding;
