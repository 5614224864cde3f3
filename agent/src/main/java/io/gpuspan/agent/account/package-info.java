/**
 * Works out whom a thread's GPU work is for: its request, the values of {@code by}, or the requests
 * that its span links to. Nothing here knows a tracer's types, or keeps any of its objects.
 */
package io.gpuspan.agent.account;
