#include "backends/opencl/amd.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/driver/threads.h"
#include "interpose/backend.h"
#include "tables/handle_map.h"

static atomic_bool reports;

// From each unfinished command's event to its origin, which the entry holds.
static gs_handle_map origins;

// Of a queue's thread.
static _Thread_local struct {
  gs_cl_queue *queue;
  gs_shared_origin origin;  // of the command that it has taken or finished last
  bool is_busy;             // that command has not finished
  bool ended_in_release;    // it finished while the queue was being released
} own;

// NULL while the queue is being made, and on the runtime's other threads.
static gs_cl_queue *own_queue(void) {
  const gs_runtime_thread *thread = gs_this_runtime_thread();
  if (!thread || !thread->started_by) return NULL;
  if (own.queue && own.queue->made_by == thread->started_by) return own.queue;
  size_t count;
  gs_cl_queue *queues = gs_cl_all_queues(&count);
  while (count && queues[count - 1].made_by != thread->started_by) count--;
  return own.queue = count ? &queues[count - 1] : NULL;
}

static gs_shared_origin find_origin(gs_operation operation) {
  if (own.is_busy) return own.origin;
  gs_cl_queue *queue = own_queue();
  if (!queue) return gs_this_runtime_thread()->started_by;
  gs_shared_origin release = queue->released_by;
  // Nothing tells where such a command's frees end, and those of the queue begin.
  if (gs_origin_lasts(release)) return own.ended_in_release && operation != GS_SYNC ? 0 : release;
  return operation == GS_SYNC ? 0 : own.origin;
}

static int create_thread(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                         void *argument) {
  const gs_call *call = gs_current_call();
  bool is_for_queue = call && call->record.api == GS_OPENCL &&
                      strstr(gs_name_text(call->record.name), "clCreateCommandQueue");
  if (is_for_queue && !reports) {
    GS_NOTICE_ONCE(
        "AMD's OpenCL has not loaded gpuspan as a tool, so the owner of its threads' "
        "work is unknown; see that each library in CL_AGENT loads");
  }
  const gs_runtime_thread description = {.owner = GS_OPENCL_THREAD,
                                         .find_origin = find_origin,
                                         .started_by = is_for_queue ? gs_share_origin() : 0};
  return gs_start_runtime_thread(&description, thread, attributes, run, argument);
}

// What the runtime tells

static void event_created(const gs_amd_agent *agent, cl_event event, cl_uint command_type) {
  (void)agent, (void)command_type;
  if (gs_forked) return;
  gs_shared_origin origin = gs_share_origin();
  if (gs_hold_origin(origin) && !gs_handle_put(&origins, event, origin)) {
    gs_drop_origin(origin);
  }
}

static void turn_to(gs_shared_origin command) {
  if (own.origin != command && !gs_has_pin_for(own.origin)) gs_drop_origin_early(own.origin);
  own.origin = command;
}

// The runtime's own markers, which clFlush and the waits put into a queue, are not reported. So the
// wait that such a marker causes counts as part of the command before it, which it is a wait for.
static void status_changed(const gs_amd_agent *agent, cl_event event, cl_int status, int64_t time) {
  (void)agent, (void)time;
  if (gs_forked) return;
  if (status == OCL_SUBMITTED) {
    own.is_busy = true;
    turn_to(gs_handle_get(&origins, event));
  }
  if (status > OCL_COMPLETE) return;
  own.is_busy = false;
  const gs_cl_queue *queue = own_queue();
  own.ended_in_release = queue && gs_origin_lasts(queue->released_by);
  turn_to(gs_handle_take(&origins, event));
  gs_drop_origin_soon(own.origin);
}

cl_int vdiAgent_OnLoad(const gs_amd_agent *agent) {
  static const gs_amd_callbacks CALLBACKS = {.event_created = event_created,
                                             .status_changed = status_changed};
  cl_int version = 0;
  reports =
      !agent->get_version(agent, &version) && version == GS_AMD_AGENT_VERSION &&
      !agent->set_callbacks(agent, &CALLBACKS, sizeof CALLBACKS) &&
      !agent->set_capabilities(agent, &(uint64_t){GS_AMD_REPORTS_EVENTS}, GS_AMD_ADD_CAPABILITIES);
  return OCL_SUCCESS;
}

bool gs_cl_amd_reports(void) { return reports; }

void gs_cl_amd_releasing(gs_cl_queue *queue) {
  if (queue->made_by) queue->released_by = gs_share_origin();
}

// Getting in

// The user's tools come first, since the runtime loads none after one that fails.
static char *runtime_getenv(const char *name) {
  static char *list;
  char *value = getenv(name);
  if (strcmp(name, "CL_AGENT") != 0) return value;
  if (!value || !*value) return GS_THIS_LIBRARY;
  return asprintf(&list, "%s," GS_THIS_LIBRARY, value) < 0 ? value : list;
}

void gs_cl_watch_amd(const gs_library *library) {
  if (strncmp(library->file, "libamdocl", strlen("libamdocl")) != 0) return;
  gs_library_patch(library, "pthread_create", create_thread);
  gs_library_patch(library, "getenv", runtime_getenv);
}
