/* Passes its argument through files, pipes, sockets and a child, under a lock. */
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "support/handshake.h"

static pthread_mutex_t vault_lock = PTHREAD_MUTEX_INITIALIZER;

int main(UNUSED int count, char **arguments)
{
    char *secret = arguments[1], copy[256];
    ssize_t size = (ssize_t)strlen(secret);
    int pair[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);

    pthread_mutex_lock(&vault_lock);
    CHECK(send(pair[0], secret, size, 0) == size && recv(pair[1], copy, size, 0) == size);
    CHECK(write(pair[0], secret, size) == size && read(pair[1], copy, size) == size);
    FILE *file = fopen("public-file-name", "w+");
    CHECK(fwrite(secret, size, 1, file) == 1 && fflush(file) == 0 && fsync(fileno(file)) == 0);
    rewind(file);
    CHECK(fgets(copy, sizeof copy, file) && fclose(file) == 0);
    pid_t child;
    CHECK(posix_spawnp(&child, "true", NULL, NULL, (char *[]){"true", secret, NULL}, environ) == 0);
    CHECK(waitpid(child, NULL, 0) == child);
    snprintf(copy, sizeof copy, "true %s", secret);
    CHECK(system(copy) == 0);
    pthread_mutex_unlock(&vault_lock);
    return 0;
}
