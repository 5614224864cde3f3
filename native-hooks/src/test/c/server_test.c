// The port for Prometheus, with this thread as both its scrapers and the thread that answers.
#include "scrapes/server.h"

#include <netinet/in.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/check.h"

enum { PATIENCE_MS = 500, STUCK = 80 };

static const char REQUEST[] = "GET /metrics HTTP/1.1\r\n\r\n";
static struct sockaddr_in address = {.sin_family = AF_INET};
static char text[GS_REQUEST_BYTES];

// Returns a socket that listens at `address`, whose port it chooses the first time.
static int occupy(void) {
  int fd = socket(AF_INET, SOCK_STREAM, 0);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
  CHECK(!bind(fd, (void *)&address, sizeof address) && !listen(fd, 1));
  CHECK(!getsockname(fd, (void *)&address, &(socklen_t){sizeof address}));
  return fd;
}

static int ask(const char *request) {
  int fd = socket(AF_INET, SOCK_STREAM, 0);
  CHECK(!connect(fd, (void *)&address, sizeof address));
  CHECK(write(fd, request, strlen(request)) == (ssize_t)strlen(request));
  return fd;
}

// Asks once the answering thread is back, so that the request gets no brief answer.
static void *ask_soon(void *request) {
  usleep(200 * 1000);
  int fd = ask("GET ");
  usleep(20 * 1000);
  CHECK(send(fd, request, strlen(request), MSG_NOSIGNAL) > 0);
  while (read(fd, &(char){0}, 1) > 0) continue;
  close(fd);
  return NULL;
}

static void receive(const char *rest) {
  pthread_t scraper;
  CHECK(!pthread_create(&scraper, NULL, ask_soon, (void *)rest));
  CHECK(!close(gs_server_next(text)));
  pthread_join(scraper, NULL);
}

static void a_request_comes_whole_past_stuck_clients(void) {
  int stuck[STUCK];
  for (int i = 0; i < STUCK; i++) stuck[i] = ask(i % 2 ? "" : "GET");
  receive(REQUEST + strlen("GET "));
  CHECK(!strcmp(text, REQUEST));
  CHECK(read(stuck[0], text, 1) <= 0);
  for (int i = 0; i < STUCK; i++) close(stuck[i]);
}

static void a_long_head_is_cut_off(void) {
  static char endless[2 * GS_REQUEST_BYTES];
  memset(endless, 'x', sizeof endless - 1);
  receive(endless);
  CHECK(strlen(text) == GS_REQUEST_BYTES - 1);
}

static void a_request_that_nobody_takes_is_answered_briefly(void) {
  int fd = ask(REQUEST);
  memset(text, 0, sizeof text);
  CHECK(recv(fd, text, sizeof text - 1, MSG_WAITALL) > 0);
  CHECK(strstr(text, "200 OK") && strstr(text, "\ngpuspan_scrape_partial 1\n"));
  CHECK(!strstr(text, "gpu_stalls"));
  close(fd);
}

static void *run(void *unused) {
  gs_server_run(PATIENCE_MS);
  return unused;
}

int main(void) {
  int other = occupy();
  CHECK(strstr(gs_server_listen("127.0.0.1", ntohs(address.sin_port)), "in use"));
  close(other);
  CHECK(!gs_server_listen("127.0.0.1", ntohs(address.sin_port)));
  pthread_t listening;
  CHECK(!pthread_create(&listening, NULL, run, NULL));

  a_request_comes_whole_past_stuck_clients();
  a_long_head_is_cut_off();
  a_request_that_nobody_takes_is_answered_briefly();

  gs_server_stop();
  close(occupy());
  CHECK(gs_server_next(text) == -1);
  pthread_join(listening, NULL);
}
