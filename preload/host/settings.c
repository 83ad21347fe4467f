#include "host/settings.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host/hash.h"
#include "host/sys.h"

#define PREFIX "LOCKPROF_"
#define SPACE " \t\r\n"

HOT_DATA struct settings settings = {.max_size = 1 << 30, .min_block_ns = 100000, .jvm = 1};

struct unit {
    const char *name;
    uint64_t value;
};

static const struct unit SIZES[] = {
    {"", 1},          {"b", 1},         {"k", 1 << 10},   {"kb", 1 << 10}, {"kib", 1 << 10},
    {"m", 1 << 20},   {"mb", 1 << 20},  {"mib", 1 << 20}, {"g", 1 << 30},  {"gb", 1 << 30},
    {"gib", 1 << 30}, {"t", 1UL << 40}, {NULL, 0}};
static const struct unit DURATIONS[] = {{"ns", 1},       {"us", 1000},      {"\u00b5s", 1000},
                                        {"ms", 1000000}, {"s", 1000000000}, {NULL, 0}};
static const struct unit SWITCHES[] = {{"1", 1},   {"on", 1}, {"yes", 1},   {"true", 1}, {"0", 0},
                                       {"off", 0}, {"no", 0}, {"false", 0}, {NULL, 0}};

static bool parse_word(const char *text, const struct unit *units, uint64_t *value)
{
    text += strspn(text, SPACE);
    size_t size = strcspn(text, SPACE);
    if (text[size + strspn(text + size, SPACE)])
        return false;
    for (; units->name; units++) {
        if (strlen(units->name) == size && strncasecmp(text, units->name, size) == 0) {
            *value = units->value;
            return true;
        }
    }
    return false;
}

/* Not strtod: the host's locale may want a decimal comma. */
static bool parse_amount(const char *text, const struct unit *units, uint64_t *value)
{
    double digits = 0, divisor = 1;
    bool any = false, fraction = false;
    for (text += strspn(text, SPACE);; text++) {
        if (*text >= '0' && *text <= '9') {
            digits = digits * 10 + (*text - '0');
            divisor *= fraction ? 10 : 1;
            any = true;
        } else if (*text == '.' && !fraction) {
            fraction = true;
        } else {
            break;
        }
    }
    uint64_t unit = 0;
    bool bare_zero = digits == 0 && !text[strspn(text, SPACE)];
    if (!any || !(bare_zero || parse_word(text, units, &unit)))
        return false;
    double amount = digits * (double)unit / divisor;
    if (!(amount < 0x1p62))
        return false;
    *value = (uint64_t)amount;
    return true;
}

static const struct setting {
    const char *name;
    bool (*parse)(const char *text, const struct unit *units, uint64_t *value);
    const struct unit *units;
    uint64_t *value;
    const char *advice;
} SETTINGS[] = {
    {.name = PREFIX "DIR"},
    {.name = PREFIX "RUN"},
    {PREFIX "MAX_SIZE", parse_amount, SIZES, &settings.max_size, "a size such as 500M; using 1G"},
    {PREFIX "MIN_BLOCK", parse_amount, DURATIONS, &settings.min_block_ns,
     "a duration such as 250us or 10ms; using 100us"},
    {PREFIX "TRACE", parse_word, SWITCHES, &settings.trace, "0 or 1; using 0"},
    {PREFIX "JVM", parse_word, SWITCHES, &settings.jvm, "0 or 1; using 1"},
};

static const char *value_if_named(const char *entry, const char *name, size_t name_size)
{
    return strncmp(entry, name, name_size) == 0 && entry[name_size] == '=' ? entry + name_size + 1
                                                                           : NULL;
}

static const struct setting *setting_of(const char *entry)
{
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        if (value_if_named(entry, SETTINGS[i].name, strlen(SETTINGS[i].name)))
            return &SETTINGS[i];
    }
    return NULL;
}

/* An empty value is the same as none. */
static bool parse(const struct setting *setting, const char *entry, uint64_t *value)
{
    const char *text = entry + strlen(setting->name) + 1;
    return !setting->parse || !text[strspn(text, SPACE)] ||
           setting->parse(text, setting->units, value);
}

static bool is_ours(const char *entry)
{
    return strncmp(entry, PREFIX, strlen(PREFIX)) == 0;
}

void settings_read(void)
{
    for (char **entry = environ; *entry; entry++) {
        const struct setting *setting = is_ours(*entry) ? setting_of(*entry) : NULL;
        if (setting)
            parse(setting, *entry, setting->value);
    }
}

void settings_complain(uint64_t *said)
{
    for (char **entry = environ; *entry; entry++) {
        if (!is_ours(*entry))
            continue;
        const struct setting *setting = setting_of(*entry);
        uint64_t unused;
        if (setting && parse(setting, *entry, &unused))
            continue;
        uint64_t bit = UINT64_C(1) << (setting ? (size_t)(setting - SETTINGS)
                                               : 16 + hash_text(0, *entry, strlen(*entry)) % 48);
        if (FETCH_OR(*said, bit) & bit)
            continue;
        if (setting)
            sys_say("%.200s is not %s", *entry, setting->advice);
        else
            sys_say("%.*s is not a setting; those are " PREFIX
                    "DIR, _MAX_SIZE, _MIN_BLOCK, _TRACE and _JVM",
                    (int)strcspn(*entry, "="), *entry);
    }
}

/* The variable's place in the environment, or the null pointer that ends it. */
static char **find_variable(const char *name, size_t name_size)
{
    char **entry = environ;
    while (*entry && !value_if_named(*entry, name, name_size))
        entry++;
    return entry;
}

const char *settings_variable(const char *name)
{
    const char *entry = *find_variable(name, strlen(name));
    return entry && entry[strlen(name) + 1] ? entry + strlen(name) + 1 : NULL;
}

void settings_export(char *entry)
{
    char **place = find_variable(entry, strcspn(entry, "="));
    if (*place) {
        *place = entry;
        return;
    }
    size_t count = place - environ;
    long copy = SYS(SYS_mmap, NULL, (count + 2) * sizeof(char *), PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy < 0)
        return;
    char **variables = memcpy((void *)copy, environ, count * sizeof(char *));
    variables[count] = entry;
    environ = variables;
}
