#include "support/server.h"

#include <glib.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/text.h"

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

int free_port(void)
{
    /* The socket stays bound, so the kernel gives the port to nobody else. As it never listens, a
     * server that sets SO_REUSEADDR can still have it. */
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    cr_assert(bind(fd, (struct sockaddr *)&address, size) == 0);
    cr_assert(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0);
    cr_assert(getsockname(fd, (struct sockaddr *)&address, &size) == 0);
    return ntohs(address.sin_port);
}

static int connect_to(int port)
{
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = loopback(port);
    if (connect(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return fd;
    close(fd);
    return -1;
}

struct process *server_start(struct command command, int port)
{
    struct process *server = process_start(command);
    int fd;
    while ((fd = connect_to(port)) < 0)
        process_keep_waiting(server, "it to listen");
    close(fd);
    return server;
}

struct process *redis_start(int port, bool profiled)
{
    return server_start(
        (struct command){.argv = ARGS("redis-server", "--bind", "127.0.0.1", "--port",
                                      text_format("%d", port), "--save", ""),
                         .profiled = profiled},
        port);
}

const char *server_ask(int port, const char *request, const char *until)
{
    int fd = connect_to(port);
    cr_assert(fd >= 0, "cannot connect to port %d", port);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 30},
               sizeof(struct timeval));
    cr_assert(send(fd, request, strlen(request), MSG_NOSIGNAL) == (ssize_t)strlen(request));
    GString *reply = kept(g_string_new(""));
    while (!until || !strstr(reply->str, until)) {
        char piece[4096];
        ssize_t size = recv(fd, piece, sizeof piece, 0);
        if (size == 0 && !until)
            break;
        cr_assert(size > 0, "the reply to \"%s\" stopped at \"%s\"", request, reply->str);
        g_string_append_len(reply, piece, size);
    }
    close(fd);
    return reply->str;
}
