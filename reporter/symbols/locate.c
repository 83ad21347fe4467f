#include "symbols/locate.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

#define ADD_PATH(paths, ...) g_ptr_array_add(paths, g_build_filename(__VA_ARGS__, NULL))

void search_path_init(struct search_path *search, const char *const *debug_dirs,
                      const char *sysroot)
{
    GPtrArray *dirs = g_ptr_array_new();
    for (; debug_dirs && *debug_dirs; debug_dirs++)
        ADD_PATH(dirs, *debug_dirs);
    if (sysroot)
        ADD_PATH(dirs, sysroot, SYSTEM_DEBUG_DIR);
    ADD_PATH(dirs, SYSTEM_DEBUG_DIR);
    g_ptr_array_add(dirs, NULL);
    search->debug_dirs = (char **)g_ptr_array_free(dirs, FALSE);
    search->sysroot = g_strdup(sysroot);
}

void search_path_clear(struct search_path *search)
{
    g_strfreev(search->debug_dirs);
    g_free(search->sysroot);
}

/* ---- Where to look ---- */

static void add_recorded_paths(GPtrArray *paths, const struct search_path *search, const char *path)
{
    if (search->sysroot)
        ADD_PATH(paths, search->sysroot, path);
    ADD_PATH(paths, path);
}

/* A debug folder holds files side by side, or in a copy of the tree that they came from. */
static void add_debug_dir_paths(GPtrArray *paths, const struct search_path *search,
                                const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    for (char **dir = search->debug_dirs; *dir; dir++) {
        ADD_PATH(paths, *dir, name);
        ADD_PATH(paths, *dir, path);
    }
}

static void add_build_id_paths(GPtrArray *paths, const struct search_path *search,
                               const uint8_t *id, size_t size)
{
    if (size == 0)
        return;
    g_autoptr(GString) name = g_string_new(".build-id/");
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(name, i == 0 ? "%02x/" : "%02x", id[i]);
    for (char **dir = search->debug_dirs; *dir; dir++) {
        g_ptr_array_add(paths, g_strconcat(*dir, "/", name->str, ".debug", NULL));
        ADD_PATH(paths, *dir, name->str);
    }
}

/* Links between debug files are relative to where a file really is. */
static char *real_folder(const char *path)
{
    char real[PATH_MAX];
    return g_path_get_dirname(realpath(path, real) ? real : path);
}

static void add_debug_file_paths(GPtrArray *paths, const struct search_path *search,
                                 const char *recorded, const struct elf_file *binary)
{
    GElf_Word crc;
    const char *link = binary ? dwelf_elf_gnu_debuglink(binary->elf, &crc) : NULL;
    g_autofree char *base = g_path_get_basename(recorded);
    g_autofree char *name = link ? g_strdup(link) : g_strconcat(base, ".debug", NULL);

    g_autofree char *folder = real_folder(binary ? binary->path : recorded);
    ADD_PATH(paths, folder, name);
    ADD_PATH(paths, folder, ".debug", name);

    g_autofree char *recorded_folder = g_path_get_dirname(recorded);
    g_autofree char *beside = g_build_filename(recorded_folder, name, NULL);
    add_debug_dir_paths(paths, search, beside);
}

/* ---- Whether a file is the right one ---- */

static bool is_recorded_build(const struct elf_file *file, const struct symbols_identity *identity)
{
    if (identity->build_id_size > 0)
        return elf_file_has_build_id(file, identity->build_id, identity->build_id_size);
    return (uint64_t)file->status.st_size == identity->file_size &&
           (uint64_t)file->status.st_mtime == identity->file_mtime_s;
}

static bool is_linked_debug_file(const struct elf_file *file, const struct elf_file *binary)
{
    GElf_Word crc;
    if (!binary || !dwelf_elf_gnu_debuglink(binary->elf, &crc))
        return false;
    size_t size = 0;
    const char *bytes = elf_rawfile(file->elf, &size);
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == crc;
}

static struct elf_file *find_shared_dwarf(const struct search_path *search,
                                          const struct elf_file *dwarf, Elf_Scn *link)
{
    /* The section is a path, a NUL and a build id. */
    Elf_Data *data = elf_getdata(link, NULL);
    const uint8_t *nul = data && data->d_buf ? memchr(data->d_buf, 0, data->d_size) : NULL;
    if (!nul)
        return NULL;
    const char *name = data->d_buf;
    const uint8_t *id = nul + 1;
    size_t id_size = data->d_size - strlen(name) - 1;

    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = real_folder(dwarf->path);
    if (g_path_is_absolute(name))
        add_recorded_paths(paths, search, name);
    else
        ADD_PATH(paths, folder, name);
    add_build_id_paths(paths, search, id, id_size);
    bool is_systems = g_str_has_prefix(name, SYSTEM_DEBUG_DIR "/");
    add_debug_dir_paths(paths, search, is_systems ? name + strlen(SYSTEM_DEBUG_DIR) : name);

    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(ElfFile) file = elf_file_open(paths->pdata[i]);
        if (file && elf_file_has_build_id(file, id, id_size))
            return g_steal_pointer(&file);
    }
    return NULL;
}

/* Without its shared file the information is not used at all: libdw would look for that file
 * itself, and take one of any build. */
static void adopt_dwarf(struct module_files *files, const struct search_path *search,
                        struct elf_file *file)
{
    Elf_Scn *link = elf_file_section(file, ".gnu_debugaltlink");
    if (link)
        files->shared_dwarf = find_shared_dwarf(search, file, link);
    if (!link || files->shared_dwarf)
        files->dwarf = elf_file_ref(file);
}

static void adopt(struct module_files *files, const struct search_path *search,
                  struct elf_file *file)
{
    /* A separate debug file has section headers for the code, but not the code. */
    bool has_sections = elf_nextscn(file->elf, NULL) != NULL;
    if (!files->binary && (elf_file_section(file, ".text") || !has_sections))
        files->binary = elf_file_ref(file);
    if (!files->names && elf_file_section_of_type(file, SHT_SYMTAB))
        files->names = elf_file_ref(file);
    if (!files->dwarf && elf_file_has_dwarf(file))
        adopt_dwarf(files, search, file);
}

static void try_paths(struct module_files *files, const struct search_path *search,
                      const struct symbols_identity *identity, const GPtrArray *paths)
{
    for (guint i = 0; i < paths->len && !(files->binary && files->names && files->dwarf); i++) {
        g_autoptr(ElfFile) file = elf_file_open(paths->pdata[i]);
        if (file && (is_recorded_build(file, identity) ||
                     (identity->build_id_size == 0 && is_linked_debug_file(file, files->binary))))
            adopt(files, search, file);
    }
}

/* ---- Why there is none ---- */

static void explain_failure(struct module_files *files, const struct search_path *search,
                            const struct symbols_identity *identity)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    add_recorded_paths(paths, search, identity->path);
    g_autofree char *cause = g_strdup("is missing");
    files->failure = SYMBOLS_MISSING;

    for (guint i = 0; i < paths->len && files->failure == SYMBOLS_MISSING; i++) {
        g_autoptr(ElfFile) file = elf_file_open(paths->pdata[i]);
        int error = errno;
        if (!file && (error == ENOENT || error == ENOTDIR))
            continue;
        g_free(cause);
        files->failure = file ? SYMBOLS_CHANGED : SYMBOLS_UNREADABLE;
        cause = file ? g_strdup("is not the build that was recorded")
                     : g_strdup_printf("cannot be read (%s)",
                                       error == ENOEXEC ? "not an ELF file" : g_strerror(error));
    }
    files->problem = g_strdup_printf(
        "%s %s, so its frames have no names; give the folder of the recorded build with "
        "--debug-dir, or a copy of that machine's files with --sysroot%s",
        identity->path, cause,
        identity->build_id_size > 0
            ? ""
            : " (it has no build id, so a copy must keep its modification time: cp -p)");
}

void module_files_locate(struct module_files *files, const struct search_path *search,
                         const struct symbols_identity *identity)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    add_recorded_paths(paths, search, identity->path);
    add_build_id_paths(paths, search, identity->build_id, identity->build_id_size);
    add_debug_dir_paths(paths, search, identity->path);
    try_paths(files, search, identity, paths);

    g_ptr_array_set_size(paths, 0);
    add_debug_file_paths(paths, search, identity->path, files->binary);
    try_paths(files, search, identity, paths);

    if (!files->binary && !files->names && !files->dwarf)
        explain_failure(files, search, identity);
}

void module_files_clear(struct module_files *files)
{
    elf_file_unref(files->binary);
    elf_file_unref(files->names);
    elf_file_unref(files->dwarf);
    elf_file_unref(files->shared_dwarf);
    g_free(files->problem);
}
