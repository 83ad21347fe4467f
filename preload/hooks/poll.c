/* poll, select and epoll. With a timeout of zero they cannot sleep. */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "hooks/hook.h"

#define BEGIN_MS(call, ms) BEGIN_IF(ms, BEGIN(call, 0, (ms) > 0 ? LOG_TIMED : 0))
#define BEGIN_TIMEOUT(call, timeout, fraction)                       \
    BEGIN_IF(!(timeout) || (timeout)->tv_sec || (timeout)->fraction, \
             BEGIN(call, 0, (timeout) ? LOG_TIMED : 0))

/* A poll of one descriptor is how many clients wait for a reply, so it has that peer. */
static bool end_poll(struct block *block, const struct pollfd *fds, nfds_t count, int ready)
{
    if (count == 1 && ready >= 0)
        block->fd = fds->fd;
    return ready <= 0;
}

BLOCKING_HOOK(int, poll, (struct pollfd * fds, nfds_t count, int ms), (fds, count, ms),
              BEGIN_MS(POLL, ms), end_poll(&block, fds, count, result))
BLOCKING_HOOK(int, __poll_chk, (struct pollfd * fds, nfds_t count, int ms, size_t room),
              (fds, count, ms, room), BEGIN_MS(POLL, ms), end_poll(&block, fds, count, result))
BLOCKING_HOOK(int, ppoll,
              (struct pollfd * fds, nfds_t count, const struct timespec *timeout,
               const sigset_t *mask),
              (fds, count, timeout, mask), BEGIN_TIMEOUT(PPOLL, timeout, tv_nsec),
              end_poll(&block, fds, count, result))
BLOCKING_HOOK(int, __ppoll_chk,
              (struct pollfd * fds, nfds_t count, const struct timespec *timeout,
               const sigset_t *mask, size_t room),
              (fds, count, timeout, mask, room), BEGIN_TIMEOUT(PPOLL, timeout, tv_nsec),
              end_poll(&block, fds, count, result))
BLOCKING_HOOK(int, select,
              (int count, fd_set *in, fd_set *out, fd_set *errors, struct timeval *timeout),
              (count, in, out, errors, timeout), BEGIN_TIMEOUT(SELECT, timeout, tv_usec),
              result <= 0)
BLOCKING_HOOK(int, pselect,
              (int count, fd_set *in, fd_set *out, fd_set *errors, const struct timespec *timeout,
               const sigset_t *mask),
              (count, in, out, errors, timeout, mask), BEGIN_TIMEOUT(PSELECT, timeout, tv_nsec),
              result <= 0)
BLOCKING_HOOK(int, epoll_wait, (int fd, struct epoll_event *events, int count, int ms),
              (fd, events, count, ms), BEGIN_MS(EPOLL_WAIT, ms), result <= 0)
BLOCKING_HOOK(int, epoll_pwait,
              (int fd, struct epoll_event *events, int count, int ms, const sigset_t *mask),
              (fd, events, count, ms, mask), BEGIN_MS(EPOLL_PWAIT, ms), result <= 0)

/* Unlike the others, libc leaves this timeout for the kernel to read, so it may be a bad pointer.
 */
EXPORT int epoll_pwait2(int fd, struct epoll_event *events, int count,
                        const struct timespec *timeout, const sigset_t *mask)
{
    struct block block;
    BEGIN(EPOLL_PWAIT2, 0, timeout ? LOG_TIMED : 0);
    int ready = REAL(epoll_pwait2)(fd, events, count, timeout, mask);
    if (ready >= 0 && timeout && !timeout->tv_sec && !timeout->tv_nsec)
        block_discard(&block);
    else
        block_end(&block, ready <= 0);
    return ready;
}
