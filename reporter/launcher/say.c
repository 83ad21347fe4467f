#include "launcher/say.h"

#include "output/terminal.h"

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    struct terminal terminal = terminal_for(stderr);
    terminal_put(&terminal, STYLE_PLAIN, "lockprof: %s", message);
    terminal_newline(&terminal);
}
