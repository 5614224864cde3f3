#include "backends/opencl/runtime.h"

#include <stdio.h>

gs_cl_functions gs_cl;

#define ERROR_CASE(name, value) \
  case value:                   \
    return GS_NAME("CL_" #name);

gs_name gs_cl_error_name(cl_int error) {
  switch (error) { GS_CL_ERRORS(ERROR_CASE) }
  char number[sizeof "-2147483648"];
  snprintf(number, sizeof number, "%d", error);
  gs_name name = gs_intern(number);
  return name ? name : GS_NAME("_OTHER");
}
