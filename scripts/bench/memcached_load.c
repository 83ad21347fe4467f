/* usage: memcached_load SOCKET ROUNDS
 * Drives memcached on a Unix socket with batches of gets and a tenth as many sets, on two
 * connections. It does little work itself, so that the server is what gets timed. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { CONNECTIONS = 2, BATCHES = 64, GETS = 200, SETS = 20, BATCH_BYTES = 8192 };
static const char END[] = "END\r\n";

static void fail(const char *what)
{
    perror(what);
    exit(1);
}

static int connect_to(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) != 0)
        fail(path);
    return fd;
}

static void write_batch(char *text, int batch)
{
    for (int i = 0; i < SETS; i++)
        text += sprintf(text, "set key%d 0 0 8 noreply\r\n12345678\r\n", batch * SETS + i);
    text += sprintf(text, "get");
    for (int i = 0; i < GETS; i++)
        text += sprintf(text, " key%d", (batch * 977 + i * 131) % (BATCHES * SETS));
    sprintf(text, "\r\n");
}

static void read_reply(int fd)
{
    static char reply[GETS * 64];
    size_t size = 0, tail = strlen(END);
    while (size < tail || memcmp(reply + size - tail, END, tail) != 0) {
        ssize_t got = read(fd, reply + size, sizeof reply - size);
        if (got <= 0)
            fail("read");
        size += got;
    }
}

int main(int argc, char **argv)
{
    static char batches[BATCHES][BATCH_BYTES];
    if (argc != 3)
        return 2;
    int fds[CONNECTIONS];
    for (int i = 0; i < CONNECTIONS; i++)
        fds[i] = connect_to(argv[1]);
    for (int i = 0; i < BATCHES; i++)
        write_batch(batches[i], i);
    long count = strtol(argv[2], NULL, 10);
    for (long i = 0; i < count + CONNECTIONS; i++) {
        const char *batch = batches[i % BATCHES];
        if (i >= CONNECTIONS)
            read_reply(fds[i % CONNECTIONS]);
        if (i < count && write(fds[i % CONNECTIONS], batch, strlen(batch)) < 0)
            fail("write");
    }
    return 0;
}
