#include "host/real.h"

#include <dlfcn.h>
#include <errno.h>

extern HIDDEN struct real_function __start_real_functions[], __stop_real_functions[];

void real_resolve_all(void)
{
    int host_errno = errno;
    for (struct real_function *row = __start_real_functions; row < __stop_real_functions; row++) {
        if (LOAD(row->address))
            continue;
        STORE(row->address, row->version ? dlvsym(RTLD_NEXT, row->name, row->version)
                                         : dlsym(RTLD_NEXT, row->name));
    }
    errno = host_errno;
}
