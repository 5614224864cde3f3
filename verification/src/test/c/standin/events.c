// Events, on which ROCr sleeps until the device raises an interrupt.
#include <errno.h>

#include "standin.h"

enum { EVENTS = KFD_SIGNAL_EVENT_LIMIT, EVENT_PAGE_OFFSET = 1 << 16 };

typedef struct {
  bool used, auto_reset, signalled;
  int waiters;
  uint64_t age;  // 1, plus the times that it has been set
} event;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t any_set = PTHREAD_COND_INITIALIZER;
static event events[EVENTS];

int create_event(struct kfd_ioctl_create_event_args *request) {
  uint32_t id = 1;
  pthread_mutex_lock(&lock);
  while (id < EVENTS && events[id].used) id++;
  if (id < EVENTS) events[id] = (event){.used = true, .auto_reset = request->auto_reset, .age = 1};
  pthread_mutex_unlock(&lock);
  if (id == EVENTS) return -ENOSPC;
  request->event_id = request->event_slot_index = request->event_trigger_data = id;
  request->event_page_offset = EVENT_PAGE_OFFSET;
  return 0;
}

int destroy_event(struct kfd_ioctl_destroy_event_args *request) {
  if (request->event_id >= EVENTS) return -EINVAL;
  STORE(&events[request->event_id].used, false);
  return 0;
}

int reset_event(struct kfd_ioctl_reset_event_args *request) {
  if (request->event_id >= EVENTS) return -EINVAL;
  STORE(&events[request->event_id].signalled, false);
  return 0;
}

int set_event(uint32_t id) {
  if (id >= EVENTS) return -EINVAL;
  pthread_mutex_lock(&lock);
  events[id].signalled = !events[id].auto_reset || !events[id].waiters;
  events[id].age++;
  pthread_cond_broadcast(&any_set);
  pthread_mutex_unlock(&lock);
  return 0;
}

static bool is_over(const struct kfd_ioctl_wait_events_args *request, const uint64_t *ages) {
  const struct kfd_event_data *awaited = (void *)request->events_ptr;
  uint32_t set = 0;
  for (uint32_t i = 0; i < request->num_events; i++) {
    set += events[awaited[i].event_id].age != ages[i];
  }
  return request->wait_for_all ? set == request->num_events : set > 0;
}

int wait_for_events(struct kfd_ioctl_wait_events_args *request) {
  const struct kfd_event_data *awaited = (void *)request->events_ptr;
  uint32_t count = request->num_events;
  for (uint32_t i = 0; i < count; i++) {
    if (awaited[i].event_id >= EVENTS) return -EINVAL;
  }
  uint64_t ages[count + 1], end = now_ns(CLOCK_MONOTONIC) + request->timeout * UINT64_C(1000000);
  struct timespec deadline = {end / 1000000000, end % 1000000000};

  pthread_mutex_lock(&lock);
  for (uint32_t i = 0; i < count; i++) {
    event *e = &events[awaited[i].event_id];
    ages[i] = e->signalled ? 0 : e->age;
    if (e->auto_reset) e->signalled = false;
    e->waiters++;
  }
  while (!is_over(request, ages) &&
         pthread_cond_clockwait(&any_set, &lock, CLOCK_MONOTONIC, &deadline) != ETIMEDOUT) {
  }
  request->wait_result =
      is_over(request, ages) ? KFD_IOC_WAIT_RESULT_COMPLETE : KFD_IOC_WAIT_RESULT_TIMEOUT;
  for (uint32_t i = 0; i < count; i++) events[awaited[i].event_id].waiters--;
  pthread_mutex_unlock(&lock);
  return 0;
}
