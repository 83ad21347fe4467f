#include "subject.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>

#include "symbols/elf_file.h"

void shell(const char *script)
{
    RUN_OK(.argv = ARGS("sh", "-ec", script));
}

void subject_identify(struct subject *subject)
{
    g_autoptr(ElfFile) file = elf_file_open(subject->path);
    cr_assert(file);
    const void *id = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);
    subject->identity = (struct symbols_identity){.path = subject->path};
    if (size > 0) {
        subject->identity.build_id = kept(g_memdup2(id, size));
        subject->identity.build_id_size = size;
    } else {
        subject->identity.file_size = file->status.st_size;
        subject->identity.file_mtime_s = file->status.st_mtime;
    }
}

struct subject subject_build(const char *compiler, const char *source)
{
    struct subject subject = {.path = scratch_path("bin/app")};
    shell("mkdir -p bin");
    const char *options = g_str_has_suffix(source, ".rs") ? "" : "-fno-optimize-sibling-calls";
    RUN_OK(.argv = ARGS(
               "sh", "-c",
               text_format("%s %s subjects/%s -o %s", compiler, options, source, subject.path)),
           .dir = source_path("tests/symbols"));
    subject.marks = text_format("\n%s", RUN_OK(.argv = ARGS(subject.path)).out);
    subject_identify(&subject);
    return subject;
}

uint64_t subject_mark(const struct subject *subject, const char *label)
{
    const char *start = text_format("\n%s ", label);
    assert_contains(subject->marks, start);
    return strtoull(strstr(subject->marks, start) + strlen(start), NULL, 16);
}

int subject_line(const char *source, const char *marker)
{
    return source_line(text_format("tests/symbols/subjects/%s", source), marker);
}

struct symbols_module *subject_module(const struct subject *subject, const char *debug_dir,
                                      const char *sysroot)
{
    struct symbols *symbols = kept(symbols_new(ARGS(debug_dir ? scratch_path(debug_dir) : NULL),
                                               sysroot ? scratch_path(sysroot) : NULL));
    return symbols_module(symbols, &subject->identity);
}

const char *frames_at(struct symbols_module *module, const struct subject *subject,
                      const char *label)
{
    size_t count;
    const struct symbols_frame *frames =
        symbols_frames(module, subject_mark(subject, label), &count);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        cr_assert_eq(frames[i].inlined, i + 1 < count);
        g_string_append_printf(text, "%s %s:%u%s", frames[i].function ? frames[i].function : "?",
                               frames[i].file ? frames[i].file : "?", frames[i].line,
                               frames[i].inlined ? " < " : "");
    }
    return kept(g_string_free(text, FALSE));
}

const char *bank_frames(void)
{
    return text_format(
        "audit subjects/bank.h:%d < post subjects/bank.c:%d < transfer subjects/bank.c:%d",
        subject_line("bank.h", "in audit"), subject_line("bank.c", "in post"),
        subject_line("bank.c", "in transfer"));
}
