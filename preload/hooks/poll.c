/* poll, select and epoll. With a timeout of zero they cannot sleep. */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "hooks/hook.h"

/* For a timeout in `ms`, and for one in `timeout`, whose part below a second is `fraction`. */
#define MS_HOOK(name, call, parameters, arguments, gave_up)                                        \
    BLOCKING_HOOK_IF(ms, int, name, parameters, arguments, BEGIN(call, 0, ms > 0 ? LOG_TIMED : 0), \
                     gave_up)
#define TIMEOUT_HOOK(name, call, fraction, parameters, arguments, gave_up)                    \
    BLOCKING_HOOK_IF(!timeout || timeout->tv_sec || timeout->fraction, int, name, parameters, \
                     arguments, BEGIN(call, 0, timeout ? LOG_TIMED : 0), gave_up)

/* A poll of one descriptor is how many clients wait for a reply, so it has that peer. */
static bool end_poll(struct block *block, const struct pollfd *fds, nfds_t count, int ready)
{
    if (count == 1 && ready >= 0)
        block->fd = fds->fd;
    return ready <= 0;
}

MS_HOOK(poll, POLL, (struct pollfd * fds, nfds_t count, int ms), (fds, count, ms),
        end_poll(&block, fds, count, result))
MS_HOOK(__poll_chk, POLL, (struct pollfd * fds, nfds_t count, int ms, size_t room),
        (fds, count, ms, room), end_poll(&block, fds, count, result))
TIMEOUT_HOOK(ppoll, PPOLL, tv_nsec,
             (struct pollfd * fds, nfds_t count, const struct timespec *timeout,
              const sigset_t *mask),
             (fds, count, timeout, mask), end_poll(&block, fds, count, result))
TIMEOUT_HOOK(__ppoll_chk, PPOLL, tv_nsec,
             (struct pollfd * fds, nfds_t count, const struct timespec *timeout,
              const sigset_t *mask, size_t room),
             (fds, count, timeout, mask, room), end_poll(&block, fds, count, result))
TIMEOUT_HOOK(select, SELECT, tv_usec,
             (int count, fd_set *in, fd_set *out, fd_set *errors, struct timeval *timeout),
             (count, in, out, errors, timeout), result <= 0)
TIMEOUT_HOOK(pselect, PSELECT, tv_nsec,
             (int count, fd_set *in, fd_set *out, fd_set *errors, const struct timespec *timeout,
              const sigset_t *mask),
             (count, in, out, errors, timeout, mask), result <= 0)
MS_HOOK(epoll_wait, EPOLL_WAIT, (int fd, struct epoll_event *events, int count, int ms),
        (fd, events, count, ms), result <= 0)
MS_HOOK(epoll_pwait, EPOLL_PWAIT,
        (int fd, struct epoll_event *events, int count, int ms, const sigset_t *mask),
        (fd, events, count, ms, mask), result <= 0)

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
