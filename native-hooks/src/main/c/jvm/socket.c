// A TCP client for NativeSocket.java. Sockets never block: each wait is a poll with a deadline.
#include <errno.h>
#include <jni.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

// Bytes are copied through the stack, since pinning an array would hold up the garbage collector.
enum { PIECE_BYTES = 32 << 10 };

static int64_t now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void throw_new(JNIEnv *env, const char *class_name, const char *message) {
  jclass type = (*env)->FindClass(env, class_name);
  if (type) (*env)->ThrowNew(env, type, message);
}

static void throw_error(JNIEnv *env, int error) {
  char text[128];
  throw_new(env, error == ETIMEDOUT ? "java/io/InterruptedIOException" : "java/io/IOException",
            strerror_r(error, text, sizeof text));
}

// Returns 0 once the socket is ready or broken, or else an error number.
static int await(int fd, short events, int64_t deadline) {
  for (;;) {
    int64_t left = deadline - now_ms();
    int ready = poll(&(struct pollfd){.fd = fd, .events = events}, 1, left > 0 ? (int)left : 0);
    if (ready > 0) return 0;
    if (ready == 0) return ETIMEDOUT;
    if (errno != EINTR) return errno;
  }
}

// Returns the socket, or an error number negated.
static int connect_to(const struct addrinfo *address, int64_t deadline) {
  int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (fd < 0) return -errno;
  int error = connect(fd, address->ai_addr, address->ai_addrlen) ? errno : 0;
  if (error == EINPROGRESS || error == EINTR) {
    error = await(fd, POLLOUT, deadline);
    socklen_t size = sizeof error;
    if (!error && getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &size)) error = errno;
  }
  if (error) {
    close(fd);
    return -error;
  }
  // A request's last piece must not wait for the acknowledgement of the one before.
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  return fd;
}

// Each address gets a share of the time left, so that a silent one does not starve the others.
static int connect_to_any(const struct addrinfo *addresses, int64_t deadline) {
  int untried = 0;
  for (const struct addrinfo *it = addresses; it; it = it->ai_next) untried++;
  int failure = 0;
  for (const struct addrinfo *it = addresses; it; it = it->ai_next) {
    int64_t now = now_ms();
    int fd = connect_to(it, now + (deadline - now) / untried--);
    if (fd >= 0) return fd;
    // That this machine lacks IPv6, say, tells less than a refusal from another address.
    bool unusable = fd == -EAFNOSUPPORT || fd == -EADDRNOTAVAIL || fd == -ENETUNREACH;
    if (!failure || !unusable) failure = fd;
  }
  return failure;
}

// Returns NULL, having thrown, if the host is unknown. Only the resolver's own limits bound this.
static struct addrinfo *resolve(JNIEnv *env, jstring host, int port) {
  const char *name = (*env)->GetStringUTFChars(env, host, NULL);
  if (!name) return NULL;
  char service[12];
  snprintf(service, sizeof service, "%d", port);
  struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
  struct addrinfo *addresses = NULL;
  int status;
  do {
    status = getaddrinfo(name, service, &hints, &addresses);
  } while (status == EAI_SYSTEM && errno == EINTR);
  if (status) {
    char text[128], message[512];
    snprintf(message, sizeof message, "%s: %s", name,
             status == EAI_SYSTEM ? strerror_r(errno, text, sizeof text) : gai_strerror(status));
    throw_new(env, "java/io/IOException", message);
  }
  (*env)->ReleaseStringUTFChars(env, host, name);
  return status ? NULL : addresses;
}

JNIEXPORT jint JNICALL Java_io_gpuspan_hooks_NativeSocket_connect(JNIEnv *env, jclass type,
                                                                  jstring host, jint port,
                                                                  jint timeout_ms) {
  (void)type;
  int64_t deadline = now_ms() + timeout_ms;
  struct addrinfo *addresses = resolve(env, host, port);
  if (!addresses) return -1;
  int fd = connect_to_any(addresses, deadline);
  freeaddrinfo(addresses);
  if (fd < 0) throw_error(env, -fd);
  return fd;
}

// Sends some of the bytes, and returns how many.
JNIEXPORT jint JNICALL Java_io_gpuspan_hooks_NativeSocket_send(JNIEnv *env, jclass type, jint fd,
                                                               jbyteArray bytes, jint offset,
                                                               jint length, jint timeout_ms) {
  (void)type;
  int64_t deadline = now_ms() + timeout_ms;
  jbyte piece[PIECE_BYTES];
  if (length > PIECE_BYTES) length = PIECE_BYTES;
  (*env)->GetByteArrayRegion(env, bytes, offset, length, piece);
  if ((*env)->ExceptionCheck(env)) return -1;
  int error = 0;
  while (!error) {
    ssize_t sent = send(fd, piece, length, MSG_NOSIGNAL);
    if (sent >= 0) return sent;
    error = errno == EAGAIN || errno == EINTR ? await(fd, POLLOUT, deadline) : errno;
  }
  throw_error(env, error);
  return -1;
}

// Returns how many bytes it received, which is 0 at the end of the stream.
JNIEXPORT jint JNICALL Java_io_gpuspan_hooks_NativeSocket_receive(JNIEnv *env, jclass type, jint fd,
                                                                  jbyteArray bytes,
                                                                  jint timeout_ms) {
  (void)type;
  int64_t deadline = now_ms() + timeout_ms;
  jbyte piece[PIECE_BYTES];
  jsize room = (*env)->GetArrayLength(env, bytes);
  int error = 0;
  while (!error) {
    ssize_t received = recv(fd, piece, room < PIECE_BYTES ? room : PIECE_BYTES, 0);
    if (received >= 0) {
      (*env)->SetByteArrayRegion(env, bytes, 0, received, piece);
      return received;
    }
    error = errno == EAGAIN || errno == EINTR ? await(fd, POLLIN, deadline) : errno;
  }
  throw_error(env, error);
  return -1;
}

JNIEXPORT jboolean JNICALL Java_io_gpuspan_hooks_NativeSocket_isQuiet(JNIEnv *env, jclass type,
                                                                      jint fd) {
  (void)env;
  (void)type;
  return await(fd, POLLIN, 0) == ETIMEDOUT;
}

JNIEXPORT void JNICALL Java_io_gpuspan_hooks_NativeSocket_close(JNIEnv *env, jclass type, jint fd) {
  (void)env;
  (void)type;
  if (fd >= 0) close(fd);
}
