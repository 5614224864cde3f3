// PoCL and its LLVM install signal handlers of their own.
#include <signal.h>

#include "application.h"

static void *on_segv(void) {
  struct sigaction action;
  sigaction(SIGSEGV, NULL, &action);
  return action.sa_sigaction;
}

SCENARIO(buildAndDivideInAKernel) {
  void *jvm_handler = on_segv();
  session s = open_session();
  cl_program program = new_program(&s, "kernel void divide(global int *a) { a[0] = 1 / a[1]; }");
  OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  REQUIRE(on_segv() == jvm_handler);

  cl_kernel divide = clCreateKernel(program, "divide", NULL);
  cl_mem zeros = clCreateBuffer(s.context, CL_MEM_COPY_HOST_PTR, 8, (int[2]){0}, NULL);
  OK(clSetKernelArg(divide, 0, sizeof zeros, &zeros));
  OK(clEnqueueTask(s.queue, divide, PLAINLY));
  OK(clFinish(s.queue));
}
