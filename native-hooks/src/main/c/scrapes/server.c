#include "scrapes/server.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lifecycle/stall_notice.h"
#include "record/clock.h"

enum {
  MAX_LISTENERS = 4,
  MAX_CLIENTS = 32,
  BACKLOG = 128,
  LOOK_MS = 50,
  // How long a client has to send its request; and how long if another needs its place.
  REQUEST_MS = 10 * 1000,
  CROWDED_REQUEST_MS = 250,
};

typedef struct {
  enum { FREE, READING, WAITING } state;
  int socket;
  int64_t accepted_at;
  size_t length;
  char head[GS_REQUEST_BYTES];
} client;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int listeners[MAX_LISTENERS], listener_count;
static client clients[MAX_CLIENTS];
static bool is_running, is_stopped, is_awaited;
static int64_t away_since;  // of the answering thread, unless it awaits a request

static int64_t now_ms(void) { return gs_now() / 1000000; }

// Returns 0 or an error number.
static int listen_on(const struct addrinfo *address) {
  int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (fd < 0) return errno;
  setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
  if (bind(fd, address->ai_addr, address->ai_addrlen) || listen(fd, BACKLOG)) {
    int error = errno;
    close(fd);
    return error;
  }
  listeners[listener_count++] = fd;
  return 0;
}

// A hosts file may give a name the same address twice.
static bool is_repeat(const struct addrinfo *all, const struct addrinfo *address) {
  for (; all != address; all = all->ai_next) {
    if (all->ai_addrlen == address->ai_addrlen &&
        !memcmp(all->ai_addr, address->ai_addr, all->ai_addrlen)) {
      return true;
    }
  }
  return false;
}

static void close_listeners(void) {
  while (listener_count) close(listeners[--listener_count]);
}

const char *gs_server_listen(const char *host, int port) {
  char service[12];
  snprintf(service, sizeof service, "%d", port);
  struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *all;
  int status = getaddrinfo(host, service, &hints, &all);
  if (status) return gai_strerror(status);
  int error = 0;
  for (struct addrinfo *it = all; it && listener_count < MAX_LISTENERS; it = it->ai_next) {
    int failure = is_repeat(all, it) ? 0 : listen_on(it);
    error = failure ? failure : error;
    // A scraper could reach either of two programs that shared a name's addresses.
    if (failure && failure != EAFNOSUPPORT && failure != EADDRNOTAVAIL) {
      close_listeners();
      break;
    }
  }
  freeaddrinfo(all);
  away_since = now_ms();
  return listener_count ? NULL : strerror(error);
}

static void hang_up(client *it) {
  close(it->socket);
  it->state = FREE;
}

static client *oldest(unsigned state) {
  client *found = NULL;
  for (client *it = clients; it < clients + MAX_CLIENTS; it++) {
    if (it->state == state && (!found || it->accepted_at < found->accepted_at)) found = it;
  }
  return found;
}

// Returns a place that is free, or else one that a slow client must give up, or else NULL.
static client *vacancy(void) {
  client *found = oldest(FREE);
  if (found) return found;
  found = oldest(READING);
  return found && now_ms() - found->accepted_at > CROWDED_REQUEST_MS ? found : NULL;
}

// Returns false if it would be of no use to try again at once, as without a free descriptor.
static bool admit(int listener) {
  client *place = vacancy();
  int fd = place ? accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC) : -1;
  if (fd < 0) return false;
  if (place->state != FREE) hang_up(place);
  place->state = READING;
  place->socket = fd;
  place->accepted_at = now_ms();
  place->length = 0;
  return true;
}

static void read_request(client *it) {
  size_t room = sizeof it->head - 1 - it->length;
  ssize_t got = recv(it->socket, it->head + it->length, room, 0);
  if (got <= 0) {
    if (!got || (errno != EAGAIN && errno != EINTR)) hang_up(it);
    return;
  }
  it->head[it->length += got] = '\0';
  if ((size_t)got == room || strstr(it->head, "\n\r\n") || strstr(it->head, "\n\n")) {
    it->state = WAITING;
    pthread_cond_broadcast(&changed);
  }
}

static void end_overdue(int patience_ms) {
  int64_t now = now_ms();
  for (client *it = clients; it < clients + MAX_CLIENTS; it++) {
    if (it->state == WAITING && !is_awaited && now - away_since > patience_ms) {
      gs_answer_briefly(it->socket);
      hang_up(it);
    } else if (it->state == READING && now - it->accepted_at > REQUEST_MS) {
      hang_up(it);
    }
  }
}

// Only this thread ends a client that it is reading, so those stay as they are during the poll.
void gs_server_run(int patience_ms) {
  pthread_mutex_lock(&lock);
  is_running = true;
  for (bool may_admit = true; !is_stopped;) {
    struct pollfd watched[MAX_CLIENTS + MAX_LISTENERS];
    bool is_idle = may_admit;
    for (int i = 0; i < MAX_CLIENTS; i++) {
      watched[i] = (struct pollfd){clients[i].state == READING ? clients[i].socket : -1, POLLIN, 0};
      is_idle &= clients[i].state == FREE;
    }
    for (int i = 0; i < listener_count; i++) {
      watched[MAX_CLIENTS + i] = (struct pollfd){may_admit ? listeners[i] : -1, POLLIN, 0};
    }
    int count = MAX_CLIENTS + listener_count;
    pthread_mutex_unlock(&lock);
    if (poll(watched, count, is_idle ? -1 : LOOK_MS) < 0) poll(NULL, 0, LOOK_MS);
    pthread_mutex_lock(&lock);
    may_admit = true;
    for (int i = 0; i < count; i++) {
      if (watched[i].revents && i < MAX_CLIENTS) read_request(&clients[i]);
      if (watched[i].revents && i >= MAX_CLIENTS) may_admit &= admit(watched[i].fd);
    }
    end_overdue(patience_ms);
  }
  is_running = false;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
}

int gs_server_next(char head[GS_REQUEST_BYTES]) {
  pthread_mutex_lock(&lock);
  is_awaited = true;
  client *next = NULL;
  while (!is_stopped && !(next = oldest(WAITING))) pthread_cond_wait(&changed, &lock);
  is_awaited = false;
  away_since = now_ms();
  int fd = next ? next->socket : -1;
  if (next) {
    memcpy(head, next->head, next->length + 1);
    next->state = FREE;
  }
  pthread_mutex_unlock(&lock);
  return fd;
}

// Only calls in progress are looked at, so gpu_stalls is left out rather than said to be 0.
void gs_answer_briefly(int socket) {
  const char *partial = "# TYPE gpuspan_scrape_partial gauge\ngpuspan_scrape_partial 1\n";
  const char *stalls = gs_has_stalled_call() ? "# TYPE gpu_stalls gauge\ngpu_stalls 1\n" : "";
  char answer[512];
  int length = snprintf(answer, sizeof answer,
                        "HTTP/1.1 200 OK\r\nContent-Type: text/plain; version=0.0.4\r\n"
                        "Content-Length: %zu\r\nConnection: close\r\n\r\n%s%s",
                        strlen(partial) + strlen(stalls), partial, stalls);
  send(socket, answer, length, MSG_NOSIGNAL);
}

void gs_server_stop(void) {
  pthread_mutex_lock(&lock);
  is_stopped = true;
  for (int i = 0; i < listener_count; i++) shutdown(listeners[i], SHUT_RDWR);  // ends the poll
  pthread_cond_broadcast(&changed);
  while (is_running) pthread_cond_wait(&changed, &lock);
  close_listeners();
  for (client *it = clients; it < clients + MAX_CLIENTS; it++) {
    if (it->state != FREE) hang_up(it);
  }
  pthread_mutex_unlock(&lock);
}
