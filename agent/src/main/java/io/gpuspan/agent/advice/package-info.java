/**
 * What runs on the application's thread around an advised method. It feeds the thread's recorder.
 */
package io.gpuspan.agent.advice;
