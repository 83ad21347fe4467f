#include "launcher/say.h"

#include "output/terminal.h"

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    terminal_say("lockprof", format, arguments);
    va_end(arguments);
}
