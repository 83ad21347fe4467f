/* What a function's name says about it. Ids rest on these answers, so a change to one of them can
 * make a saved baseline miss its rows. */
#pragma once

#include <stdbool.h>

/* "void shop::Cart<int>::pay(int) const" gives "shop::Cart::pay". The caller frees it. */
char *function_name_shorten(const char *name);

/* These two take a short name. */
bool function_name_is_runtime(const char *name);
bool function_name_is_wrapper(const char *name);
