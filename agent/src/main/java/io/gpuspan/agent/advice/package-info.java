/** What runs on the application's thread around an advised method. It feeds the thread's writer. */
package io.gpuspan.agent.advice;
