/* usage: memcached_load SOCKET BATCHES GETS
 * Drives memcached on a Unix socket with batches of up to 200 gets and a tenth as many sets, on two
 * connections. It does little work itself, so that the server is what gets timed. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { CONNECTIONS = 2, BATCHES = 64, MOST_GETS = 200, KEYS = 1280, BATCH_BYTES = 8192 };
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

static void write_batch(char *text, int batch, int gets)
{
    for (int i = 0; i < (gets + 9) / 10; i++)
        text += sprintf(text, "set key%d 0 0 8 noreply\r\n12345678\r\n",
                        (batch * MOST_GETS / 10 + i) % KEYS);
    text += sprintf(text, "get");
    for (int i = 0; i < gets; i++)
        text += sprintf(text, " key%d",
                        (batch + i * 7) * MOST_GETS / 10 % KEYS + i % ((gets + 9) / 10));
    sprintf(text, "\r\n");
}

static void read_reply(int fd)
{
    static char reply[MOST_GETS * 64];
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
    int gets = argc == 4 ? (int)strtol(argv[3], NULL, 10) : 0;
    if (gets < 1 || gets > MOST_GETS)
        return 2;
    int fds[CONNECTIONS];
    for (int i = 0; i < CONNECTIONS; i++)
        fds[i] = connect_to(argv[1]);
    for (int i = 0; i < BATCHES; i++)
        write_batch(batches[i], i, gets);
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
