/* Sockets and name lookups. */
#include <netdb.h>
#include <sys/socket.h>

#include "hooks/hook.h"
#include "record/descriptor.h"

#define SOCKET_HOOK(type, name, call, parameters, arguments)                                       \
    BLOCKING_HOOK_IF(!(flags & MSG_DONTWAIT) && IO_MATTERS(fd), type, name, parameters, arguments, \
                     BEGIN_IO(call, fd), result < 0)

SOCKET_HOOK(ssize_t, recv, RECV, (int fd, void *buffer, size_t size, int flags),
            (fd, buffer, size, flags))
SOCKET_HOOK(ssize_t, __recv_chk, RECV, (int fd, void *buffer, size_t size, size_t room, int flags),
            (fd, buffer, size, room, flags))
SOCKET_HOOK(ssize_t, recvfrom, RECVFROM,
            (int fd, void *buffer, size_t size, int flags, __SOCKADDR_ARG from, socklen_t *length),
            (fd, buffer, size, flags, from, length))
SOCKET_HOOK(ssize_t, __recvfrom_chk, RECVFROM,
            (int fd, void *buffer, size_t size, size_t room, int flags, struct sockaddr *from,
             socklen_t *length),
            (fd, buffer, size, room, flags, from, length))
SOCKET_HOOK(ssize_t, recvmsg, RECVMSG, (int fd, struct msghdr *message, int flags),
            (fd, message, flags))
SOCKET_HOOK(int, recvmmsg, RECVMMSG,
            (int fd, struct mmsghdr *messages, unsigned count, int flags, struct timespec *timeout),
            (fd, messages, count, flags, timeout))
SOCKET_HOOK(ssize_t, send, SEND, (int fd, const void *buffer, size_t size, int flags),
            (fd, buffer, size, flags))
SOCKET_HOOK(ssize_t, sendto, SENDTO,
            (int fd, const void *buffer, size_t size, int flags, __CONST_SOCKADDR_ARG to,
             socklen_t length),
            (fd, buffer, size, flags, to, length))
SOCKET_HOOK(ssize_t, sendmsg, SENDMSG, (int fd, const struct msghdr *message, int flags),
            (fd, message, flags))
SOCKET_HOOK(int, sendmmsg, SENDMMSG, (int fd, struct mmsghdr *messages, unsigned count, int flags),
            (fd, messages, count, flags))

EXPORT int connect(int fd, __CONST_SOCKADDR_ARG address, socklen_t size)
{
    struct block block;
    block_begin_connect(&block, fd, address.__sockaddr__, size, CALLER);
    int result = REAL(connect)(fd, address, size);
    block_end(&block, result < 0);
    descriptor_forget(fd);
    return result;
}

static bool end_accept(int accepted, int flags)
{
    if (accepted >= 0 && flags & SOCK_NONBLOCK)
        descriptor_never_blocks(accepted);
    else
        descriptor_forget(accepted);
    return accepted < 0;
}

BLOCKING_HOOK(int, accept, (int fd, __SOCKADDR_ARG from, socklen_t *length), (fd, from, length),
              BEGIN_IO(ACCEPT, fd), end_accept(result, 0))
BLOCKING_HOOK(int, accept4, (int fd, __SOCKADDR_ARG from, socklen_t *length, int flags),
              (fd, from, length, flags), BEGIN_IO(ACCEPT4, fd), end_accept(result, flags))

#define BEGIN_LOOKUP(call, host) block_begin_lookup(&block, CALL_##call, host, CALLER)

BLOCKING_HOOK_IF(host && !(hints && hints->ai_flags & AI_NUMERICHOST), int, getaddrinfo,
                 (const char *host, const char *service, const struct addrinfo *hints,
                  struct addrinfo **found),
                 (host, service, hints, found), BEGIN_LOOKUP(GETADDRINFO, host), result != 0)
BLOCKING_HOOK_IF(host && !(flags & NI_NUMERICHOST), int, getnameinfo,
                 (const struct sockaddr *address, socklen_t size, char *host, socklen_t host_size,
                  char *service, socklen_t service_size, int flags),
                 (address, size, host, host_size, service, service_size, flags),
                 BEGIN_LOOKUP(GETNAMEINFO, NULL), result != 0)
BLOCKING_HOOK(struct hostent *, gethostbyname, (const char *host), (host),
              BEGIN_LOOKUP(GETHOSTBYNAME, host), !result)
BLOCKING_HOOK(int, gethostbyname_r,
              (const char *host, struct hostent *entry, char *buffer, size_t size,
               struct hostent **found, int *error),
              (host, entry, buffer, size, found, error), BEGIN_LOOKUP(GETHOSTBYNAME_R, host),
              result != 0)
