// Takes Prometheus's connections and reads their requests, which one Java thread then answers.
// Nothing here needs the JVM, so a scrape gets at least a brief answer while a hang holds that up.
#ifndef GPUSPAN_SCRAPES_SERVER_H
#define GPUSPAN_SCRAPES_SERVER_H

enum { GS_REQUEST_BYTES = 8 << 10 };

// Listens on each address of the host that this machine has. Returns NULL, or else why it cannot.
const char *gs_server_listen(const char *host, int port);

// Reads requests on the calling thread until gs_server_stop. While the answering thread has been
// away for longer than `patience_ms`, it answers them briefly itself.
void gs_server_run(int patience_ms);

// Waits for a request, and copies its head, which is cut off if it is too long. Returns its socket,
// which never blocks and is the caller's to close; or -1 once the server has stopped.
int gs_server_next(char head[GS_REQUEST_BYTES]);

// Says only that the answer is partial and whether a call has stalled. It leaves the socket open.
void gs_answer_briefly(int socket);

// The port is free when this returns.
void gs_server_stop(void);

#endif
