#include "emit/spirv/module.h"

#include "base/table.h"
#include "kernel/kernel.h"

/* The specification's universal limit. */
enum { MAX_IDS = 4194303 };

struct definition {
    struct key key;
    spirv_id id;
};

void put_words(loom_ctx *ctx, word_list *list, struct words words)
{
    while (list->capacity - list->n < words.n)
        list->at = arena_grow(ctx, &ctx->scratch, list->at, &list->capacity, sizeof *list->at);
    if (words.n)
        memcpy(list->at + list->n, words.at, words.n * sizeof *words.at);
    list->n += words.n;
}

void put_instruction(loom_ctx *ctx, word_list *list, SpvOp op, struct words head, struct words tail)
{
    ctx_spend(ctx, 1);
    LIST_PUSH(ctx, *list, (uint32_t)(1 + head.n + tail.n) << SpvWordCountShift | op);
    put_words(ctx, list, head);
    put_words(ctx, list, tail);
}

static struct words string_words(loom_ctx *ctx, const char *text)
{
    const size_t n = strlen(text) / 4 + 1;
    uint32_t *words = memset(SCRATCH(ctx, uint32_t, n), 0, n * sizeof *words);
    for (size_t i = 0; text[i]; i++)
        words[i / 4] |= (uint32_t)(unsigned char)text[i] << i % 4 * 8;
    return (struct words){n, words};
}

struct module module_start(loom_ctx *ctx, const loom_spirv_target *target)
{
    struct module m = {.ctx = ctx, .target = target, .by_key = STORE(ctx, struct table, 1)};
    table_init_cache(ctx, m.by_key, 256);
    module_new_id(&m);
    return m;
}

spirv_id module_new_id(struct module *m)
{
    if (m->definitions.n == MAX_IDS)
        ctx_fail(m->ctx, loom_error_limit, "the module needs more than %d ids", MAX_IDS);
    LIST_PUSH(m->ctx, m->definitions, NULL);
    return (spirv_id)(m->definitions.n - 1);
}

static uint64_t hash_key(const struct key *key)
{
    uint64_t hash = hash_mix(key->op, (uint64_t)key->type << 32 | key->function);
    for (size_t i = 0; i < key->operands.n; i++)
        hash = hash_mix(hash, key->operands.at[i]);
    return hash;
}

static bool is_same_key(const struct key *a, const struct key *b)
{
    bool same = a->op == b->op && a->type == b->type && a->function == b->function &&
                a->layout.stride == b->layout.stride && a->layout.block == b->layout.block &&
                a->operands.n == b->operands.n;
    for (size_t i = 0; same && i < a->operands.n; i++)
        same = a->operands.at[i] == b->operands.at[i];
    return same;
}

spirv_id module_find(const struct module *m, struct key key)
{
    const uint64_t hash = hash_key(&key);
    uint64_t cursor = hash;
    for (const struct definition *known; (known = table_next(m->by_key, hash, &cursor));)
        if (m->definitions.at[known->id] && is_same_key(&known->key, &key))
            return known->id;
    return 0;
}

spirv_id module_add(struct module *m, struct key key)
{
    const spirv_id known = module_find(m, key);
    if (known)
        return known;
    word_list operands = {0};
    put_words(m->ctx, &operands, key.operands);
    key.operands = LIST_WORDS(operands);
    struct definition *definition = SCRATCH(m->ctx, struct definition, 1);
    *definition = (struct definition){key, module_new_id(m)};
    m->definitions.at[definition->id] = definition;
    table_add(m->ctx, m->by_key, hash_key(&key), definition);
    return definition->id;
}

void module_erase(struct module *m, spirv_id id)
{
    m->definitions.at[id] = NULL;
}

spirv_id module_type(struct module *m, SpvOp op, struct words operands)
{
    return module_add(m, (struct key){.op = op, .operands = operands});
}

spirv_id module_pointer(struct module *m, SpvStorageClass storage, spirv_id pointee)
{
    return module_type(m, SpvOpTypePointer, WORDS(storage, pointee));
}

static struct key number_key(SpvOp op, const uint32_t bits_and_sign[2])
{
    return (struct key){.op = op, .operands = {op == SpvOpTypeInt ? 2 : 1, bits_and_sign}};
}

spirv_id module_number_type(struct module *m, SpvOp op, int bits)
{
    return module_add(m, number_key(op, (const uint32_t[]){(uint32_t)bits, 0}));
}

spirv_id module_constant(struct module *m, spirv_id type, uint64_t bits)
{
    const uint32_t halves[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    const size_t n = m->definitions.at[type]->key.operands.at[0] / 32;
    return module_add(m, (struct key){.op = SpvOpConstant, .type = type, .operands = {n, halves}});
}

spirv_id module_instruction_set(struct module *m)
{
    if (!m->instruction_set)
        m->instruction_set = module_new_id(m);
    return m->instruction_set;
}

void module_variable(struct module *m, spirv_id id, SpvStorageClass storage, spirv_id pointee)
{
    put_instruction(m->ctx, &m->variables, SpvOpVariable,
                    WORDS(module_pointer(m, storage, pointee), id, storage), NO_WORDS);
}

void module_decorate(struct module *m, struct words operands)
{
    put_instruction(m->ctx, &m->decorations, SpvOpDecorate, operands, NO_WORDS);
}

void module_entry_point(struct module *m, spirv_id function, const char *name,
                        struct words interface)
{
    const SpvExecutionModel model =
        m->target->is_kernel ? SpvExecutionModelKernel : SpvExecutionModelGLCompute;
    word_list head = {0};
    put_words(m->ctx, &head, WORDS(model, function));
    put_words(m->ctx, &head, string_words(m->ctx, name));
    put_instruction(m->ctx, &m->entry_points, SpvOpEntryPoint, LIST_WORDS(head), interface);
}

static void put_capability(const struct module *m, word_list *out, SpvCapability capability,
                           bool is_used)
{
    if (is_used)
        put_instruction(m->ctx, out, SpvOpCapability, WORDS(capability), NO_WORDS);
}

static bool has_number_type(const struct module *m, SpvOp op, uint32_t bits)
{
    return module_find(m, number_key(op, (const uint32_t[]){bits, 0})) != 0;
}

static bool has_buffer_pointer(const struct module *m)
{
    for (size_t id = 0; id < m->definitions.n; id++) {
        const struct definition *definition = m->definitions.at[id];
        if (definition && definition->key.op == SpvOpTypePointer &&
            definition->key.operands.at[0] == SpvStorageClassPhysicalStorageBuffer)
            return true;
    }
    return false;
}

static void put_requirements(const struct module *m, word_list *out)
{
    const loom_spirv_target *target = m->target;
    const bool has_addresses = has_buffer_pointer(m);
    put_capability(m, out, target->is_kernel ? SpvCapabilityKernel : SpvCapabilityShader, true);
    put_capability(m, out, SpvCapabilityAddresses, target->is_kernel);
    put_capability(m, out, SpvCapabilityPhysicalStorageBufferAddresses, has_addresses);
    put_capability(m, out, SpvCapabilityInt64, has_number_type(m, SpvOpTypeInt, 64));
    put_capability(m, out, SpvCapabilityInt16, has_number_type(m, SpvOpTypeInt, 16));
    put_capability(m, out, SpvCapabilityInt8, has_number_type(m, SpvOpTypeInt, 8));
    put_capability(m, out, SpvCapabilityFloat64, has_number_type(m, SpvOpTypeFloat, 64));
    if (has_addresses && target->version < 15)
        put_instruction(m->ctx, out, SpvOpExtension, NO_WORDS,
                        string_words(m->ctx, PHYSICAL_BUFFER_EXTENSION));
    if (m->instruction_set)
        put_instruction(m->ctx, out, SpvOpExtInstImport, WORDS(m->instruction_set),
                        string_words(m->ctx, target_instruction_set(target)));
    const SpvAddressingModel addressing = has_addresses ? SpvAddressingModelPhysicalStorageBuffer64
                                          : !target->is_kernel ? SpvAddressingModelLogical
                                          : target->pointer_bits == 64
                                              ? SpvAddressingModelPhysical64
                                              : SpvAddressingModelPhysical32;
    const SpvMemoryModel memory = target->is_kernel ? SpvMemoryModelOpenCL : SpvMemoryModelGLSL450;
    put_instruction(m->ctx, out, SpvOpMemoryModel, WORDS(addressing, memory), NO_WORDS);
}

static void put_layout(loom_ctx *ctx, word_list *out, const struct definition *type)
{
    const struct layout layout = type->key.layout;
    if (type->key.op != SpvOpTypeStruct) {
        put_instruction(ctx, out, SpvOpDecorate,
                        WORDS(type->id, SpvDecorationArrayStride, layout.stride), NO_WORDS);
        return;
    }
    put_instruction(ctx, out, SpvOpDecorate, WORDS(type->id, layout.block), NO_WORDS);
    for (uint32_t i = 0; i < type->key.operands.n; i++)
        put_instruction(ctx, out, SpvOpMemberDecorate,
                        WORDS(type->id, i, SpvDecorationOffset, i * layout.stride), NO_WORDS);
}

struct words module_finish(struct module *m)
{
    loom_ctx *ctx = m->ctx;
    const uint32_t version =
        (uint32_t)(m->target->version / 10 << 16 | m->target->version % 10 << 8);
    word_list out = {0};
    word_list types = {0};
    put_words(ctx, &out, WORDS(SpvMagicNumber, version, 0, (uint32_t)m->definitions.n, 0));
    put_requirements(m, &out);
    put_words(ctx, &out, LIST_WORDS(m->entry_points));
    put_words(ctx, &out, LIST_WORDS(m->modes));
    put_words(ctx, &out, LIST_WORDS(m->decorations));
    /* A key can hold only ids that are older than its own, so this order defines before use. */
    for (spirv_id id = 0; id < m->definitions.n; id++) {
        const struct definition *definition = m->definitions.at[id];
        if (!definition || definition->key.function)
            continue;
        const struct key *key = &definition->key;
        if (key->layout.stride)
            put_layout(ctx, &out, definition);
        put_instruction(ctx, &types, key->op, key->type ? WORDS(key->type, id) : WORDS(id),
                        key->operands);
    }
    put_words(ctx, &out, LIST_WORDS(types));
    put_words(ctx, &out, LIST_WORDS(m->variables));
    put_words(ctx, &out, LIST_WORDS(m->functions));
    return (struct words){out.n, STORE_LIST(ctx, out)};
}
