#include "output/page/assets.h"

#define EMBED(name, path)                                                                 \
    __asm__(".pushsection .rodata\n.global " #name "\n" #name ":\n.incbin \"" path "\"\n" \
            ".byte 0\n.popsection")

EMBED(page_template, "reporter/output/web/page.html");
EMBED(page_style, GENERATED_DIR "/page.css");
EMBED(page_script, GENERATED_DIR "/page.js");
