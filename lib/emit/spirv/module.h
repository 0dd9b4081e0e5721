/*
 * A SPIR-V module under construction, in scratch memory. Types, constants and values are keyed by
 * their structure, so each is made once. Layout decorations are part of the key, and capabilities
 * follow from the types that are there at the end, so erasing a definition leaves no trace.
 */
#ifndef LOOM_EMIT_SPIRV_MODULE_H
#define LOOM_EMIT_SPIRV_MODULE_H

#include <spirv/unified1/spirv.h>

#include "emit/spirv/target.h"

typedef uint32_t spirv_id; /* 0 for none */
typedef LIST(uint32_t) word_list;

struct words {
    size_t n;
    const uint32_t *at;
};

#define WORDS(...)                                                                                 \
    ((struct words){sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t),                    \
                    (const uint32_t[]){__VA_ARGS__}})
#define NO_WORDS ((struct words){0, NULL})
#define LIST_WORDS(list) ((struct words){(list).n, (list).at})

/* All zero for a type without explicit layout. */
struct layout {
    uint32_t stride;     /* bytes between the elements of an array, or the members of a structure */
    SpvDecoration block; /* of a structure: Block or BufferBlock */
};

struct key {
    SpvOp op;
    spirv_id type; /* of a constant or value */
    struct words operands;
    struct layout layout;
    spirv_id function; /* 0 for a type or constant */
};

struct module {
    loom_ctx *ctx;
    const loom_spirv_target *target;
    LIST(struct definition *) definitions; /* by id; NULL for an id without a key */
    struct table *by_key;                  /* the same, and those that were erased */
    spirv_id instruction_set;
    word_list entry_points, modes, decorations, variables, functions;
};

struct module module_start(loom_ctx *ctx, const loom_spirv_target *target);
/* In the store. */
struct words module_finish(struct module *m);

spirv_id module_new_id(struct module *m);
spirv_id module_find(const struct module *m, struct key key);
/* Finds or adds. The module writes out types and constants; a value is its function's to write. */
spirv_id module_add(struct module *m, struct key key);
/* The id must have a key, and no type or constant that stays may refer to it. */
void module_erase(struct module *m, spirv_id id);

spirv_id module_type(struct module *m, SpvOp op, struct words operands);
spirv_id module_pointer(struct module *m, SpvStorageClass storage, spirv_id pointee);
/* op is SpvOpTypeInt or SpvOpTypeFloat. Integers have no sign; the instructions do. */
spirv_id module_number_type(struct module *m, SpvOp op, int bits);
/* Takes as many of the low bits as the number type has. */
spirv_id module_constant(struct module *m, spirv_id type, uint64_t bits);
spirv_id module_instruction_set(struct module *m);
void module_variable(struct module *m, spirv_id id, SpvStorageClass storage, spirv_id pointee);
void module_decorate(struct module *m, struct words operands);
void module_entry_point(struct module *m, spirv_id function, const char *name,
                        struct words interface);

void put_words(loom_ctx *ctx, word_list *list, struct words words);
/* An instruction whose operands are head and then tail. */
void put_instruction(loom_ctx *ctx, word_list *list, SpvOp op, struct words head,
                     struct words tail);

#endif
