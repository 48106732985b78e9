/* The syntax tree of a PTX module, which the parsers make and the linker reads. */
#pragma once

#include "base/arena.h"
#include "ptx/form.h"
#include "ptx/lexer.h"
#include "ptx/module.h"

typedef struct PtxFunction PtxFunction;
typedef struct DebugInfo DebugInfo;
typedef struct Subscript Subscript;

typedef enum {
    SYMBOL_REGISTER,
    SYMBOL_PARAMETER,
    SYMBOL_LOCAL,
    SYMBOL_SHARED,
    SYMBOL_GLOBAL,
    SYMBOL_CONSTANT,
    SYMBOL_FUNCTION,
    SYMBOL_LABEL,
} PtxSymbolKind;

typedef struct PtxSymbol PtxSymbol;

typedef enum {
    OPERAND_SYMBOL,  /* `symbol`, plus `bits` for a variable's address */
    OPERAND_SPECIAL, /* `name`: %tid.x */
    OPERAND_INTEGER,
    OPERAND_FLOAT,
    OPERAND_DOUBLE,
    OPERAND_SINK,    /* _ */
    OPERAND_ADDRESS, /* [symbol + bits] or [symbol, {items}]; `symbol` may be NULL */
    OPERAND_LIST,    /* {a, b} or (a, b) */
    OPERAND_PAIR,    /* a|b */
} PtxOperandKind;

typedef struct PtxOperand PtxOperand;
struct PtxOperand {
    PtxOperandKind kind;
    gboolean negated;
    PtxSymbol *symbol;
    const char *name;
    guint64 bits;
    PtxOperand *items;
    guint n_items;
};

/* Part of an address in a variable's initial value. */
typedef struct {
    gsize offset;
    guint first_byte, n_bytes; /* which bytes of the address go there */
    const char *target;
    gint64 addend;
} PtxRelocation;

struct PtxSymbol {
    PtxSymbolKind kind;
    const char *name;
    const char *text; /* a variable's declaration, in the module's text */
    PtxType type;
    gsize bytes, alignment;
    gboolean is_array, is_extern;
    gboolean needs_memory; /* a parameter that does not fit in a single register */
    guint index;           /* among its function's symbols */

    const guint8 *initial; /* the first `initial_bytes`; the rest are zero */
    gsize initial_bytes;
    const PtxRelocation *relocations;
    guint n_relocations;

    PtxFunction *function;
    guint64 range;      /* the N of %r<N> */
    PtxOperand targets; /* a label that names a table of labels */
    gboolean is_placed; /* a label that marks a position among the statements */
};

typedef struct {
    PtxSymbol *label; /* if set, the statement is only this label */
    const char *text; /* where it starts in the module's text */
    const char *mnemonic;
    const Form *form; /* OP_UNKNOWN for what could not be read */
    PtxOperand guard; /* its symbol is NULL when there is none */
    PtxOperand *operands;
    guint n_operands;
    Place in_own_file;     /* the innermost place in the learner's files; all zero when none is */
    Place outermost;       /* its place in the function itself, outside any inlined call */
    gboolean is_learners;  /* its own line is in the learner's files */
    gboolean starts_place; /* a .loc comes directly before it */
    gboolean has_no_line;  /* the last .loc had no line, so the places come from an earlier one */
    Place innermost;       /* where it was written, in whatever file */
    const Subscript *subscripts; /* to check before it */
} PtxStatement;

struct PtxFunction {
    const char *name;
    gboolean is_kernel;
    guint32 max_threads;
    ClusterRule cluster;
    PtxSymbol **parameters; /* the results come first */
    guint n_results, n_parameters;
    const char *body; /* at its `{`; NULL when it is only declared */

    /* Filled in by ptx_function_parse_body(). */
    PtxStatement *statements;
    guint n_statements, n_symbols;
    gboolean is_parsed;
    gboolean has_subscripts; /* see ptx/subscripts.h */
};

/* The compiler's warning that a variable is used before anything has set it. */
typedef struct {
    Place place;
    const char *variable;
} UnsetUse;

struct PtxModule {
    Arena arena;
    char *text;
    const char *main_file;
    gboolean is_debug;     /* a -G build */
    GHashTable *own_files; /* the interned names of the learner's files */
    GArray *unset_uses;    /* UnsetUse */
    GHashTable *files;     /* number -> interned name */
    GHashTable *symbols;   /* name -> PtxSymbol */
    GHashTable *forms;     /* mnemonic -> Form */
    GPtrArray *functions;  /* PtxFunction, in order */
    GPtrArray *variables;  /* PtxSymbol, in order */
    CxxSource *source;     /* may be NULL */
    const char *debug_abbrev, *debug_info,
        *debug_loc; /* at the `{` of each section; NULL when absent */

    /* Made on demand. */
    DebugInfo *debug;
    GPtrArray *kernel_signatures, *module_variables;
};

static inline gboolean ptx_module_owns_file(const PtxModule *module, const char *file)
{
    return g_hash_table_contains(module->own_files, file);
}

/* A declaration, from its state space (".shared") up to its name. */
gboolean ptx_parse_declaration_head(PtxLexer *lexer, PtxSymbol *head);

/* A name, with its array bounds and initial value, of the kind and type of `head`. */
PtxSymbol *ptx_parse_declarator(PtxModule *module, PtxLexer *lexer, const PtxSymbol *head);

gboolean ptx_parse_outline(PtxModule *module, GError **error);

/* It cannot fail. An invalid statement is an error only if a launch links it. */
void ptx_function_parse_body(PtxModule *module, PtxFunction *function);

/* NULL unless the module defines a kernel of that name. */
PtxFunction *ptx_module_find_kernel(PtxModule *module, const char *symbol);

/* Calls `visit` for each symbol that the function's statements name, once for each mention. */
typedef void (*PtxSymbolVisitor)(const PtxStatement *statement, PtxSymbol *symbol, void *data);
void ptx_function_visit_symbols(PtxModule *module, PtxFunction *function, PtxSymbolVisitor visit,
                                void *data);

/* "LaunchDeviceV2" for a function of the CUDA runtime, and NULL for any other. */
const char *runtime_function_name(const PtxFunction *function);

/* The part of grid.sync() that the statement is, or else OP_UNKNOWN. `call` is the statement that
 * called its function, or NULL. */
Opcode grid_barrier_opcode(const PtxStatement *statement, const PtxStatement *call);

/* Name -> PtxSymbol, for a parsed function's parameters and all that its statements name. */
GHashTable *ptx_function_index_symbols(const PtxFunction *function);

/* A new array that holds a variable's initial bytes, without its relocations. */
Array *ptx_variable_instantiate(PtxModule *module, const PtxSymbol *variable, GError **error);

/* The bits of a float or double literal, as an operand of `type`. */
guint64 ptx_float_literal(guint64 bits, gboolean is_double, PtxType type);

static inline gsize round_up(gsize size, gsize alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}
