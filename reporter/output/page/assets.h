/* The files of output/web, embedded when the reporter is built. */
#pragma once

extern const char page_template[];
extern const char page_style[];
extern const char page_script[];
