#include "symbols/function_name.h"

#include <dwarf.h>

#include "symbols/bisect.h"

/* Far above real programs; a damaged file can link its entries in a ring. */
enum { MAX_LINKS = 16, MAX_SCOPES = 32 };

struct function_names {
    struct names *names;
    GHashTable *children; /* a GArray of Dwarf_Die, by the address of their parent */
};

struct function_names *function_names_new(struct names *names)
{
    struct function_names *functions = g_new(struct function_names, 1);
    functions->names = names;
    functions->children = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return functions;
}

void function_names_free(struct function_names *functions)
{
    g_hash_table_unref(functions->children);
    g_free(functions);
}

static const char *linkage_name(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    if (dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute) ||
        dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute))
        return dwarf_formstring(&attribute);
    return NULL;
}

static Dwarf_Die declaration_of(Dwarf_Die die)
{
    for (int links = 0; links < MAX_LINKS; links++) {
        Dwarf_Attribute link;
        Dwarf_Die target;
        bool linked = dwarf_attr(&die, DW_AT_abstract_origin, &link) ||
                      dwarf_attr(&die, DW_AT_specification, &link);
        if (!linked || !dwarf_formref_die(&link, &target))
            break;
        die = target;
    }
    return die;
}

static const GArray *children_of(struct function_names *functions, Dwarf_Die *parent)
{
    GArray *children = g_hash_table_lookup(functions->children, parent->addr);
    if (!children) {
        children = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
        Dwarf_Die child;
        for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child))
            g_array_append_val(children, child);
        g_hash_table_insert(functions->children, parent->addr, children);
    }
    return children;
}

/* Entries do not point to their parents, but each lies between its parent and the next uncle. */
static bool step_toward(struct function_names *functions, Dwarf_Die *scope, const Dwarf_Die *target)
{
    const GArray *children = children_of(functions, scope);
    size_t low =
        BISECT(children->len, i, g_array_index(children, Dwarf_Die, i).addr <= target->addr);
    if (low > 0)
        *scope = g_array_index(children, Dwarf_Die, low - 1);
    return low > 0;
}

/* The scopes around `die` and then `die` itself, outermost first. Returns how many. */
static size_t path_to(struct function_names *functions, Dwarf_Die die, Dwarf_Die path[MAX_SCOPES])
{
    Dwarf_Die scope;
    size_t count = 0;
    bool found = dwarf_diecu(&die, &scope, NULL, NULL) != NULL;
    while (found && count < MAX_SCOPES - 1 && step_toward(functions, &scope, &die) &&
           scope.addr != die.addr) {
        if (dwarf_tag(&scope) != DW_TAG_lexical_block)
            path[count++] = scope;
    }
    path[count++] = die;
    return count;
}

static const char *scope_name(Dwarf_Die *scope, Dwarf_Die *member)
{
    const char *name = dwarf_diename(scope);
    if (name)
        return name;
    if (dwarf_tag(scope) == DW_TAG_namespace)
        return "(anonymous namespace)";
    const char *member_name = member ? dwarf_diename(member) : NULL;
    return member_name && g_str_has_prefix(member_name, "operator()") ? "{lambda}" : "{unnamed}";
}

/* gcc gives no linkage name to a function that is local to its file, such as a lambda or any
 * template that is instantiated with one. */
static const char *qualified_name(struct function_names *functions, Dwarf_Die *function)
{
    Dwarf_Die path[MAX_SCOPES];
    size_t count = path_to(functions, declaration_of(*function), path);
    GString *name = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        bool is_last = i + 1 == count;
        const char *linkage = is_last ? NULL : linkage_name(&path[i]);
        if (linkage)
            g_string_assign(name, names_readable(functions->names, linkage));
        else
            g_string_append(name, scope_name(&path[i], is_last ? NULL : &path[i + 1]));
        g_string_append(name, is_last ? "" : "::");
    }
    return names_keep(functions->names, g_string_free(name, FALSE));
}

const char *function_name(struct function_names *functions, Dwarf_Die *function, bool scoped)
{
    const char *name = dwarf_diename(function);
    /* In C a linkage name is an assembler label, which the programmer never sees. */
    if (!scoped && name)
        return name;
    const char *linkage = linkage_name(function);
    if (linkage)
        return names_readable(functions->names, linkage);
    return name ? qualified_name(functions, function) : NULL;
}
