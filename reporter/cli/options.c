#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <glib.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS = 32, MAX_WORD = 40, HELP_COLUMN = 24, OPERAND = 1, FIRST_CODE = 256 };

/* One command's options, in our form and in getopt's. */
struct parser {
    const struct usage *usage;
    const struct option_spec *specs[MAX_OPTIONS];
    struct option long_options[MAX_OPTIONS + 1];
    char letters[2 * MAX_OPTIONS + 3];
    int count;
};

static void add_options(struct parser *parser, const struct option_spec *list)
{
    for (; list && list->name && parser->count < MAX_OPTIONS; list++) {
        int index = parser->count++;
        bool takes_value = list->type != OPTION_FLAG;
        parser->specs[index] = list;
        parser->long_options[index] =
            (struct option){list->name, takes_value, NULL, FIRST_CODE + index};
        if (!list->letter)
            continue;
        char *end = strchr(parser->letters, '\0');
        end[0] = list->letter;
        end[1] = takes_value ? ':' : '\0';
    }
}

static const struct option_spec *find_spec(const struct parser *parser, int code)
{
    for (int i = 0; code && i < parser->count; i++)
        if (code == FIRST_CODE + i || code == parser->specs[i]->letter)
            return parser->specs[i];
    return NULL;
}

__attribute__((format(printf, 2, 3))) static bool refuse(const struct parser *parser,
                                                         const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *at = message; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = '?';
    const char *program = parser->usage->program;
    fprintf(stderr, "%s: %s\nSee '%s --help'.\n", program, message, program);
    return false;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

size_t options_distance(const char *typed, const char *known)
{
    size_t rows = strlen(typed), columns = strlen(known);
    if (rows >= MAX_WORD || columns >= MAX_WORD)
        return SIZE_MAX;
    size_t edits[MAX_WORD][MAX_WORD];
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            bool differs = tolower((unsigned char)typed[i - 1]) != known[j - 1];
            size_t best =
                least(edits[i - 1][j - 1] + differs, least(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && typed[i - 1] == known[j - 2] && typed[i - 2] == known[j - 1])
                best = least(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    return edits[rows][columns] <= (columns + 2) / 3 ? edits[rows][columns] : SIZE_MAX;
}

static bool refuse_unknown(const struct parser *parser, const char *argument)
{
    const char *name = argument + strspn(argument, "-");
    char typed[MAX_WORD + 1];
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(name, "="), name);
    const char *nearest = NULL;
    size_t fewest = SIZE_MAX;
    for (int i = 0; i < parser->count; i++) {
        size_t edits = options_distance(typed, parser->specs[i]->name);
        if (edits < fewest) {
            fewest = edits;
            nearest = parser->specs[i]->name;
        }
    }
    if (nearest)
        return refuse(parser, "unknown option '%s'; did you mean '--%s'?", argument, nearest);
    return refuse(parser, "unknown option '%s'", argument);
}

static bool parse_count(const char *text, uint64_t *count)
{
    char *end;
    errno = 0;
    *count = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

static bool parse_duration(const char *text, uint64_t *ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"ns", 1},  {"us", 1e3}, {"µs", 1e3},   {"ms", 1e6},
                 {"s", 1e9}, {"m", 6e10}, {"min", 6e10}, {"h", 3.6e12}};
    char *unit;
    double number = strtod(text, &unit);
    if (unit == text || (size_t)(unit - text) != strspn(text, "0123456789."))
        return false;
    unit += strspn(unit, " ");
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        bool bare_zero = number == 0 && !*unit;
        if ((bare_zero || !strcmp(unit, units[i].name)) && number * units[i].ns < 0x1p63) {
            double rounded = number * units[i].ns + 0.5;
            *ns = (uint64_t)rounded;
            return true;
        }
    }
    return false;
}

static bool store(const struct parser *parser, const struct option_spec *spec, const char *text)
{
    switch (spec->type) {
    case OPTION_FLAG:
        *(bool *)spec->value = true;
        return true;
    case OPTION_TEXT:
        *(const char **)spec->value = text;
        return *text || refuse(parser, "--%s needs a value: %s", spec->name, spec->value_name);
    case OPTION_FOLDER:
        *(const char **)spec->value = text;
        return g_file_test(text, G_FILE_TEST_IS_DIR) ||
               refuse(parser, "--%s takes a folder, and '%s' is not one", spec->name, text);
    case OPTION_COUNT:
        return parse_count(text, spec->value) ||
               refuse(parser, "--%s takes a whole number, not '%s'", spec->name, text);
    case OPTION_DURATION:
        return parse_duration(text, spec->value) ||
               refuse(parser,
                      "--%s takes a time with a unit, such as 250us, 10ms or 1.5s, not '%s'",
                      spec->name, text);
    }
    return false;
}

/* `code` is getopt's answer for `argument`. */
static bool take_option(const struct parser *parser, int code, const char *argument)
{
    if (code != '?' && code != ':')
        return store(parser, find_spec(parser, code), optarg);
    const struct option_spec *spec = find_spec(parser, optopt);
    if (!spec)
        return refuse_unknown(parser, argument);
    if (code == ':')
        return refuse(parser, "--%s needs a value: %s", spec->name, spec->value_name);
    return refuse(parser, "--%s takes no value", spec->name);
}

static void print_help(const struct parser *parser)
{
    const struct usage *usage = parser->usage;
    printf("Usage: %s %s\n\n%s\nOptions:\n", usage->program, usage->arguments, usage->description);
    for (int i = 0; i < parser->count; i++) {
        const struct option_spec *spec = parser->specs[i];
        int width = spec->letter ? printf("  -%c, ", spec->letter) : printf("  ");
        width += printf("--%s %s", spec->name, spec->value_name ? spec->value_name : "");
        printf("%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", spec->help);
    }
    if (usage->examples)
        printf("\nExamples:\n%s", usage->examples);
}

char **options_parse(const struct usage *usage, const struct option_spec *own,
                     const struct option_spec *shared, int argc, char **argv, int *status)
{
    bool help = false, version = false;
    const struct option_spec standard[] = {
        {"help", 'h', OPTION_FLAG, &help, NULL, "show this help"},
        {"version", 0, OPTION_FLAG, &version, NULL, "show the version"},
        {0},
    };
    struct parser parser = {.usage = usage, .letters = {usage->stop_at_operand ? '+' : '-', ':'}};
    add_options(&parser, own);
    add_options(&parser, shared);
    add_options(&parser, standard);

    /* Operands are gathered at the front of argv, over arguments that have been read. */
    int operands = 0;
    optind = 0;
    while (!help && !version) {
        const char *argument = argv[optind ? optind : 1];
        int code = getopt_long(argc, argv, parser.letters, parser.long_options, NULL);
        if (code == -1)
            break;
        if (code == OPERAND) {
            argv[++operands] = optarg;
        } else if (!take_option(&parser, code, argument)) {
            *status = STATUS_TROUBLE;
            return NULL;
        }
    }
    *status = STATUS_DONE;
    if (help)
        print_help(&parser);
    if (version)
        printf("%.*s %s\n", (int)strcspn(usage->program, " "), usage->program, LOCKPROF_VERSION);
    if (help || version)
        return NULL;
    memmove(argv + 1 + operands, argv + optind, (argc - optind + 1) * sizeof *argv);
    return argv + 1;
}
