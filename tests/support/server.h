/* Servers on loopback. Stop one with process_kill, or leave it to the end of the test. */
#pragma once

#include "support/command.h"

/* A TCP port on 127.0.0.1 that nothing listens on, and that no other test will be given. */
int free_port(void);

/* Starts the command, and waits until it accepts connections on `port`. */
struct process *server_start(struct command command, int port);

/* redis-server on 127.0.0.1:`port`, saving nothing. */
struct process *redis_start(int port, bool profiled);

/* Sends `request` on a new connection, and returns the reply once it contains `until`, or, if that
 * is NULL, once the server closes the connection. */
const char *server_ask(int port, const char *request, const char *until);
