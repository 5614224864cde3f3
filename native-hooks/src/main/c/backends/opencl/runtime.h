// The real OpenCL functions, their wrappers, and how a wrapper reports a failure.
#ifndef GPUSPAN_OPENCL_RUNTIME_H
#define GPUSPAN_OPENCL_RUNTIME_H

#include "backends/functions.h"
#include "backends/opencl/extension_functions.h"
#include "device/objects.h"

// gs_cl.clFinish is the loader's function, and gs_clFinish is what the application gets instead.
#define GS_CL_POINTER(result, name, parameters, ...) result(*name) parameters;
typedef struct {
  GS_CL_FUNCTIONS(GS_CL_POINTER)
} gs_cl_functions;
extern gs_cl_functions gs_cl;

#define GS_CL_WRAPPER(result, name, parameters, ...) result gs_##name parameters;
GS_CL_FUNCTIONS(GS_CL_WRAPPER)

// An extension function's wrapper starts with GS_CL_REAL(name), the platform's function.
#define GS_CL_REAL(name) gs_##name##_function *real
#define GS_CL_LIST(...) __VA_ARGS__
#define GS_CL_EXTENSION(result, name, parameters) \
  result gs_##name(GS_CL_REAL(name), GS_CL_LIST parameters)

#define GS_CL_EXTENSION_WRAPPER(result, name, parameters, ...) \
  typedef result gs_##name##_function parameters;              \
  GS_CL_EXTENSION(result, name, parameters);
GS_CL_EXTENSIONS(GS_CL_EXTENSION_WRAPPER)

// The function that the enclosing wrapper stands in for.
#define GS_CL_THIS_FUNCTION GS_FUNCTION(GS_OPENCL, __func__ + sizeof "gs_" - 1)

#define GS_CL_BEGIN(call) \
  gs_call call;           \
  gs_begin_function(&call, GS_API, GS_CL_THIS_FUNCTION)

// Points `error` at a variable of the wrapper's own if the caller does not want the code.
#define GS_CL_CATCH(error)         \
  cl_int own_error_ = OCL_SUCCESS; \
  if (!error) error = &own_error_

// "CL_INVALID_VALUE" and so on; a vendor's own code is given as its number.
gs_name gs_cl_error_name(cl_int error);

// Ends the call, as a failure unless `result` is success, and returns `result`.
static inline cl_int gs_cl_end(gs_call *call, cl_int result) {
  if (result) call->record.error = gs_cl_error_name(result);
  gs_end(call);
  return result;
}

// Reports a chatty call if it failed, and returns `result`. Its span marks the moment of failure:
// to read the clock before every such call would cost more than most of them do.
#define GS_CL_CHECKED(result)                                                                 \
  __extension__({                                                                             \
    cl_int code_ = (result);                                                                  \
    if (code_)                                                                                \
      gs_failed_call(GS_OPENCL, GS_CL_THIS_FUNCTION.name, gs_now(), gs_cl_error_name(code_)); \
    code_;                                                                                    \
  })

#endif
