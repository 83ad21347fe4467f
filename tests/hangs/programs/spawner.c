/* spawner spawn|fork|exec keep|clear PROGRAM...: runs a program, with or without our environment.
 */
#include <spawn.h>
#include <sys/wait.h>

#include "support/handshake.h"

int main(int argc, char **argv)
{
    CHECK(argc > 3);
    char *nothing[] = {NULL}, **environment = strcmp(argv[2], "keep") == 0 ? environ : nothing;
    pid_t child = 0;
    if (strcmp(argv[1], "spawn") == 0)
        CHECK(posix_spawn(&child, argv[3], NULL, NULL, argv + 3, environment) == 0);
    else if (strcmp(argv[1], "exec") == 0 || (child = fork()) == 0)
        _exit(execve(argv[3], argv + 3, environment) && errno != ENOENT);
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child);
    return status != 0;
}
