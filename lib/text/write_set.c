#include "text/write_set.h"

#include <stdio.h>
#include <strings.h>

#include "schedule/mapping.h"
#include "text/lexer.h"

enum { SUFFIX_BYTES = 24 };

struct writing {
    struct writer writer;
    text_writer *write;
    const void *object;
};

static void run_writer(loom_ctx *ctx, void *data)
{
    struct writing *writing = data;
    (void)ctx;
    writing->write(&writing->writer, writing->object);
}

char *write_to_text(loom_ctx *ctx, const struct hold *subject, text_writer *write,
                    const void *object)
{
    struct writing writing = {{.ctx = ctx, .out = loom_printer_to_str(ctx)}, write, object};
    if (writing.writer.out && ctx_try_on(ctx, subject, run_writer, &writing))
        return printer_into_text(writing.writer.out);
    loom_printer_free(writing.writer.out);
    return NULL;
}

static bool is_keyword(const char *name)
{
    static const char isl_keywords[][sizeof "infinity"] = {"infty", "infinity", "nan", "rat"};
    for (size_t i = 0; i < sizeof isl_keywords / sizeof *isl_keywords; i++)
        if (strcasecmp(name, isl_keywords[i]) == 0)
            return true;
    return word_token(name, strlen(name)) != TOKEN_NAME;
}

static bool is_free(const struct writer *writer, const char *name, bool is_tuple)
{
    for (size_t i = 0; i < writer->spellings.n; i++)
        if (strcmp(writer->spellings.at[i].name, name) == 0)
            return false;
    return is_tuple || !is_keyword(name);
}

/* A keyword may name a tuple, but not a parameter. */
static const char *spell(struct writer *writer, const loom_id *id, bool is_tuple)
{
    for (size_t i = 0; i < writer->spellings.n; i++)
        if (writer->spellings.at[i].id == id &&
            (is_tuple || !is_keyword(writer->spellings.at[i].name)))
            return writer->spellings.at[i].name;
    char *name = SCRATCH(writer->ctx, char, id->length + 1 + SUFFIX_BYTES);
    size_t n = 0;
    if (!is_letter(id->text[0]))
        name[n++] = '_';
    for (size_t i = 0; i < id->length; i++)
        name[n++] = (char)(is_letter(id->text[i]) || is_digit(id->text[i]) ? id->text[i] : '_');
    name[n] = '\0';
    for (size_t suffix = writer->spellings.n; !is_free(writer, name, is_tuple); suffix++)
        (void)snprintf(name + n, SUFFIX_BYTES, "_%zu", suffix);
    LIST_PUSH(writer->ctx, writer->spellings, (struct spelling){id, name});
    return name;
}

static void write_params(struct writer *writer, struct params params)
{
    writer->n_params = params.n;
    writer->param_names = SCRATCH(writer->ctx, const char *, params.n);
    for (size_t i = 0; i < params.n; i++) {
        const char *name = spell(writer, param_id(writer->ctx, params.vars[i]), false);
        writer->param_names[i] = name;
        put_text(writer->out, i ? ", " : "[");
        put_text(writer->out, name);
    }
    put_text(writer->out, params.n ? "] -> " : "");
}

static void write_number(struct writer *writer, num value)
{
    put_text(writer->out, num_to_string(writer->ctx, value));
}

static bool is_taken(struct writer *writer, const char *name)
{
    ctx_spend(writer->ctx, (writer->n_params + writer->coordinates.n) / 64);
    for (size_t i = 0; i < writer->coordinates.n; i++)
        if (strcmp(writer->coordinates.at[i], name) == 0)
            return true;
    for (size_t i = 0; i < writer->n_params; i++)
        if (strcmp(writer->param_names[i], name) == 0)
            return true;
    return is_keyword(name);
}

/* Those without a name are i0, i1 and so on. A name that is taken gets _ and a number. */
static void name_coordinates(struct writer *writer, const struct tuple *tuple,
                             const char *const *names)
{
    for (size_t k = 0; k < tuple_size(tuple); k++) {
        const char *given = names ? names[k] : NULL;
        const size_t size = (given ? strlen(given) : SUFFIX_BYTES) + SUFFIX_BYTES;
        char *name = SCRATCH(writer->ctx, char, size);
        if (given)
            memcpy(name, given, strlen(given) + 1);
        else
            (void)snprintf(name, size, "i%zu", writer->coordinates.n);
        const size_t stem = strcspn(name, "'");
        for (size_t suffix = 2; is_taken(writer, name); suffix++)
            (void)snprintf(name + stem, SUFFIX_BYTES, "_%zu", suffix);
        LIST_PUSH(writer->ctx, writer->coordinates, name);
    }
}

static void write_coordinate(struct writer *writer, size_t position)
{
    put_text(writer->out, writer->coordinates.at[position]);
}

static void write_terms(struct writer *writer, const struct term *terms, size_t n, num constant);

static void write_aff(struct writer *writer, struct aff aff)
{
    write_terms(writer, aff.form->terms, aff.form->n, aff.constant);
}

static void write_var(struct writer *writer, const struct var *var)
{
    if (var->divisor) {
        put_text(writer->out, "floor((");
        write_aff(writer, var->numerator);
        put_text(writer->out, ")/");
        write_number(writer, var->divisor);
        put_char(writer->out, ')');
    } else if (var->level >= LEVEL_LOCAL) {
        write_coordinate(writer, var->level - LEVEL_LOCAL);
    } else {
        put_text(writer->out, spell(writer, param_id(writer->ctx, var), false));
    }
}

static void write_sign(struct writer *writer, num value, bool is_first)
{
    if (is_first)
        put_text(writer->out, value < 0 ? "-" : "");
    else
        put_text(writer->out, value < 0 ? " - " : " + ");
}

static void write_terms(struct writer *writer, const struct term *terms, size_t n, num constant)
{
    ctx_spend(writer->ctx, 1 + n);
    if (writer->out->failed)
        ctx_unwind(writer->ctx);
    for (size_t i = 0; i < n; i++) {
        write_sign(writer, terms[i].coef, i == 0);
        if (num_abs(terms[i].coef) != 1) {
            write_number(writer, num_abs(terms[i].coef));
            put_text(writer->out, terms[i].var->divisor ? "*" : "");
        }
        write_var(writer, terms[i].var);
    }
    if (constant || n == 0) {
        write_sign(writer, constant, n == 0);
        write_number(writer, num_abs(constant));
    }
}

/* With the innermost variable on the left. */
static void write_con(struct writer *writer, struct con con)
{
    if (con.modulus > 0) {
        put_char(writer->out, '(');
        write_aff(writer, con.aff);
        put_text(writer->out, ") mod ");
        write_number(writer, con.modulus);
        put_text(writer->out, " = 0");
        return;
    }
    const struct term top = form_top(con.aff.form);
    const struct aff rest = top.coef < 0 ? con.aff : aff_neg(con.aff);
    const char *inequality = top.coef < 0 ? " <= " : " >= ";
    write_terms(writer, &(struct term){top.var, num_abs(top.coef)}, 1, 0);
    put_text(writer->out, con.modulus == CON_EQ ? " = " : inequality);
    write_terms(writer, rest.form->terms, rest.form->n - 1, rest.constant);
}

/* Writes " : condition", unless the condition is plainly true. */
static void write_condition(struct writer *writer, const struct set *set)
{
    if (set_is_plain_universe(set))
        return;
    put_text(writer->out, set->n ? " : " : " : false");
    for (size_t i = 0; i < set->n; i++) {
        const struct conj *conj = set->parts[i];
        const bool is_grouped = set->n > 1 && conj->n > 1;
        put_text(writer->out, i ? " or " : "");
        put_text(writer->out, is_grouped ? "(" : "");
        put_text(writer->out, conj->n ? "" : "true");
        for (size_t j = 0; j < conj->n; j++) {
            put_text(writer->out, j ? " and " : "");
            write_con(writer, conj->cons[j]);
        }
        put_text(writer->out, is_grouped ? ")" : "");
    }
}

/* Writes the entry at position. data is whatever that kind of entry needs. */
typedef void entry_writer(struct writer *writer, size_t position, const void *data);

static void write_tuple(struct writer *writer, const struct tuple *tuple, size_t first,
                        entry_writer *write_entry, const void *data)
{
    if (tuple->id)
        put_text(writer->out, spell(writer, tuple->id, true));
    put_char(writer->out, '[');
    if (tuple->domain) {
        write_tuple(writer, tuple->domain, first, write_entry, data);
        put_text(writer->out, " -> ");
        write_tuple(writer, tuple->range, first + tuple->domain->n, write_entry, data);
    }
    for (size_t k = 0; !tuple->domain && k < tuple->n; k++) {
        put_text(writer->out, k ? ", " : "");
        write_entry(writer, first + k, data);
    }
    put_char(writer->out, ']');
}

/* values is NULL for the names of the coordinates. */
static void write_value(struct writer *writer, size_t position, const void *values)
{
    if (!values) {
        write_coordinate(writer, position);
        return;
    }
    put_char(writer->out, '(');
    write_aff(writer, ((const struct aff *)values)[position]);
    put_char(writer->out, ')');
}

static const char *const *names_of(const struct writer *writer, struct naming_index own,
                                   const struct tuple *tuple, enum role role)
{
    const char *const *names = naming_find(own, tuple, role);
    return names ? names : naming_find(writer->domain_names, tuple, ROLE_OUTPUT);
}

/* Writes what separates it from the *count parts before, and then one part. */
static void write_part(struct writer *writer, size_t *count, struct relation_part part,
                       const struct aff *values, struct naming_index names)
{
    writer->coordinates.n = 0;
    name_coordinates(writer, part.in, names_of(writer, names, part.in, ROLE_INPUT));
    name_coordinates(writer, values ? NULL : part.out,
                     names_of(writer, names, part.out, ROLE_OUTPUT));
    put_text(writer->out, (*count)++ ? ";" : "{");
    put_text(writer->out, part.out ? " " : "");
    if (part.in) {
        write_tuple(writer, part.in, 0, write_value, NULL);
        put_text(writer->out, " -> ");
    }
    if (part.out)
        write_tuple(writer, part.out, values ? 0 : tuple_size(part.in), write_value, values);
    else if (set_is_plain_universe(part.set))
        put_text(writer->out, " :");
    write_condition(writer, part.set);
}

static void end_parts(struct writer *writer, size_t count)
{
    put_text(writer->out, count ? " }" : "{ }");
}

void write_relation(struct writer *writer, const void *object)
{
    const struct relation *relation = object;
    write_params(writer, relation_params(relation));
    const struct naming_index names =
        naming_index_make(writer->ctx, relation->namings, relation->n_namings);
    size_t count = 0;
    for (size_t i = 0; i < relation->n; i++)
        write_part(writer, &count, relation->parts[i], NULL, names);
    if (!writer->domain_names.namings && relation->n > 0 && !relation->parts[0].in)
        writer->domain_names = names;
    end_parts(writer, count);
}

static void write_joint_pieces(struct writer *writer, size_t *count, const struct tuple *in,
                               const struct tuple *out, joint_list pieces)
{
    for (size_t i = 0; i < pieces.n; i++)
        write_part(writer, count, (struct relation_part){in, out, pieces.at[i].domain},
                   pieces.at[i].values, (struct naming_index){0});
}

void write_relation_as_function(struct writer *writer, const struct relation *relation)
{
    write_params(writer, relation_params(relation));
    size_t count = 0;
    for (size_t i = 0; i < relation->n; i++) {
        const struct relation_part *part = &relation->parts[i];
        write_joint_pieces(writer, &count, part->in, part->out,
                           relation_part_pieces(writer->ctx, part));
    }
    end_parts(writer, count);
}

static void write_member(struct writer *writer, size_t position, const void *members)
{
    const struct member *member = &((const struct member *)members)[position];
    const struct tuple *out = tuple_flat(writer->ctx, NULL, 1);
    size_t count = 0;
    for (size_t i = 0; i < member->n_functions; i++) {
        const struct function *function = &member->functions[i];
        for (size_t j = 0; j < function->n; j++)
            write_part(writer, &count,
                       (struct relation_part){function->in, out, function->pieces[j].domain},
                       &function->pieces[j].value, (struct naming_index){0});
    }
    end_parts(writer, count);
}

void write_band_members(struct writer *writer, const struct band *band)
{
    write_params(writer, band->params);
    write_tuple(writer, tuple_flat(writer->ctx, band->id, band->n), 0, write_member, band->members);
}

/* Whether the functions of each part have their pieces on the same domains. */
static bool is_joint(const struct mapping *mapping)
{
    for (size_t i = 0; i < mapping->n; i++) {
        const struct function *functions = mapping->parts[i].functions;
        for (size_t k = 1; k < mapping->out->n; k++) {
            if (functions[k].n != functions[0].n)
                return false;
            for (size_t j = 0; j < functions[0].n; j++)
                if (!set_is_plain_equal(functions[k].pieces[j].domain,
                                        functions[0].pieces[j].domain))
                    return false;
        }
    }
    return true;
}

void write_mapping(struct writer *writer, const void *object)
{
    const struct mapping *mapping = object;
    const struct tuple *out = mapping->out;
    const bool is_joined = is_joint(mapping);
    size_t count = 0;
    write_params(writer, mapping->params);
    for (size_t i = 0; is_joined && i < mapping->n; i++)
        write_joint_pieces(writer, &count, mapping->parts[i].in, out,
                           mapping_part_pieces(writer->ctx, &mapping->parts[i], out->n));
    if (count || out == tuple_flat(writer->ctx, NULL, 1)) {
        end_parts(writer, count);
        return;
    }
    struct member *members = NULL;
    band_from_mapping(writer->ctx, mapping, &members);
    put_text(writer->out, out->n ? "" : "(");
    write_tuple(writer, out, 0, write_member, members);
    put_text(writer->out, out->n ? "" : " : { })");
}
