// Work that outlives its call, its objects, or the process.
#include "application.h"

SCENARIO(neverCompletes) {
  session s = open_session();
  OK(clEnqueueTask(s.queue, s.nothing, PLAINLY));
  OK(clFinish(s.queue));

  cl_mem buffer = new_buffer(&s, 4);
  cl_event never = clCreateUserEvent(s.context, NULL), later;
  cl_command_queue queue =
      clCreateCommandQueue(s.context, s.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  OK(clSetKernelArg(s.increment, 0, sizeof buffer, &buffer));
  for (int i = 0; i < 10; i++) OK(clEnqueueTask(queue, s.increment, 1, &never, NULL));
  OK(clEnqueueTask(queue, s.nothing, 0, NULL, &later));
  OK(clWaitForEvents(1, &later));
}

// Each round releases everything while its launch is held back, so that later rounds get the same
// handles for other things.
SCENARIO(releasedInFlight) {
  for (int round = 0; round < 10; round++) {
    session s = open_session();
    int value = round;
    cl_mem buffer = new_buffer(&s, sizeof value);
    cl_event gate = clCreateUserEvent(s.context, NULL), done;
    OK(clSetKernelArg(s.increment, 0, sizeof buffer, &buffer));
    OK(clEnqueueWriteBuffer(s.queue, buffer, CL_FALSE, 0, sizeof value, &value, 1, &gate, NULL));
    OK(clEnqueueTask(s.queue, s.increment, PLAINLY));
    OK(clEnqueueReadBuffer(s.queue, buffer, CL_FALSE, 0, sizeof value, &value, 0, NULL, &done));
    OK(clReleaseMemObject(buffer));
    close_session(&s);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &done));
    REQUIRE(value == round + 1);
    OK(clReleaseEvent(done));
    OK(clReleaseEvent(gate));
  }
}

SCENARIO(reusedKernels) {
  session s = open_session();
  cl_mem buffer = new_buffer(&s, 4);
  for (int i = 0; i < 200; i++) {
    cl_kernel kernel = clCreateKernel(s.program, i % 2 ? "nothing" : "increment", NULL);
    if (i % 2 == 0) OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clEnqueueTask(s.queue, kernel, PLAINLY));
    OK(clFinish(s.queue));
    OK(clReleaseKernel(kernel));
  }
  close_session(&s);
}

SCENARIO(manyLaunches) {
  session s = open_session();
  for (int i = 0; i < 5000; i++) OK(clEnqueueTask(s.queue, s.nothing, PLAINLY));
  OK(clFinish(s.queue));
}

SCENARIO(noPlatform) {
  for (int i = 0; i < 3; i++) SHOW(clGetPlatformIDs(0, NULL, &(cl_uint){0}));
}
