/* Linked statically, so the shim cannot load. */
#include <unistd.h>

int main(void)
{
    return usleep(1000);
}
