/* The loader runs this library's constructor before the shim's, and its destructor after. */
#include "host.h"

__attribute__((constructor)) static void begin(void)
{
    leave_proof();
    prove_in_thread();
    in_child(leave_proof);
    errno = 0;
}

__attribute__((destructor)) static void end(void)
{
    leave_proof();
    prove_in_thread();
}
