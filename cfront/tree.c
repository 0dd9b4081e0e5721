#include "tree.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

enum { MAX_DEPTH = 2048 };

struct copying {
    struct parsed *parsed;
    struct function *function;
    unsigned depth;
};

const struct node *node_bare(const struct node *node)
{
    while ((node->kind == CXCursor_ParenExpr || node->kind == CXCursor_UnexposedExpr) &&
           node->children.n == 1)
        node = node->children.at[0];
    return node;
}

const struct declaration *node_variable(const struct node *node)
{
    node = node ? node_bare(node) : NULL;
    return node && node->kind == CXCursor_DeclRefExpr ? node->declaration : NULL;
}

bool node_is_binary(const struct node *node, const char *symbol)
{
    return node->kind == CXCursor_BinaryOperator && strcmp(node->text, symbol) == 0;
}

const struct node *node_target(const struct node *node)
{
    const bool steps =
        node->unary >= CXUnaryOperator_PostInc && node->unary <= CXUnaryOperator_PreDec;
    const bool assigns = node->kind == CXCursor_CompoundAssignOperator || node_is_binary(node, "=");
    return steps || assigns ? node->children.at[0] : NULL;
}

bool takes_scalars(const struct declaration *callee)
{
    bool result = !callee->is_variadic && type_is_scalar(&callee->type);
    for (size_t k = 0; result && k < callee->parameters.n; k++)
        result = type_is_scalar(&callee->parameters.at[k]->type);
    return result;
}

struct declaration *part_make(struct unit *unit, const struct declaration *whole, const char *name,
                              const struct node *node)
{
    struct declaration *part = unit_alloc(unit, sizeof *part);
    *part = (struct declaration){.name = name,
                                 .storage = STORAGE_STATIC,
                                 .offset = SIZE_MAX,
                                 .position = node->position,
                                 .type = node->type,
                                 .whole = whole};
    /* p->data and q->data may be one and the same pointer. */
    part->type.is_restrict = false;
    return part;
}

static const char *element_name(const struct libclang *clang, CXType type)
{
    static const char *const names[] = {[CXType_Bool] = "_Bool",
                                        [CXType_Char_U] = "char",
                                        [CXType_Char_S] = "char",
                                        [CXType_SChar] = "signed char",
                                        [CXType_UChar] = "unsigned char",
                                        [CXType_Short] = "short",
                                        [CXType_UShort] = "unsigned short",
                                        [CXType_Int] = "int",
                                        [CXType_UInt] = "unsigned",
                                        [CXType_Long] = "long",
                                        [CXType_ULong] = "unsigned long",
                                        [CXType_LongLong] = "long long",
                                        [CXType_ULongLong] = "unsigned long long",
                                        [CXType_Float] = "float",
                                        [CXType_Double] = "double"};
    if (type.kind == CXType_Enum)
        type =
            clang->getCanonicalType(clang->getEnumDeclIntegerType(clang->getTypeDeclaration(type)));
    /* A kernel's long has 64 bits. */
    if ((type.kind == CXType_Long || type.kind == CXType_ULong) && clang->Type_getSizeOf(type) != 8)
        return NULL;
    return type.kind < sizeof names / sizeof *names ? names[type.kind] : NULL;
}

static struct type describe(struct parsed *parsed, CXType given)
{
    const struct libclang *clang = &parsed->clang;
    CXType type = clang->getCanonicalType(given);
    struct type result = {take_string(parsed, clang->getTypeSpelling(type)),
                          .is_restrict = clang->isRestrictQualifiedType(type)};
    /* Only the spelling shows the qualifier in double A[restrict n]. */
    const char *bracket = strchr(result.spelling, '[');
    for (const char *at = bracket; at && *at != ']' && *at; at++)
        result.is_restrict |= !is_name_character(at[-1]) && strncmp(at, "restrict", 8) == 0 &&
                              !is_name_character(at[8]);
    for (;;) {
        result.is_volatile |= clang->isVolatileQualifiedType(type);
        result.is_const =
            clang->isConstQualifiedType(type) || (result.is_const && !result.n_pointers);
        const bool is_pointer = type.kind == CXType_Pointer;
        if (!is_pointer && type.kind != CXType_ConstantArray && type.kind != CXType_VariableArray &&
            type.kind != CXType_IncompleteArray)
            break;
        result.is_array |= !is_pointer && result.axes.n == 0;
        result.n_pointers += is_pointer;
        LIST_PUSH(parsed->unit, result.axes,
                  (struct axis){.size = type.kind == CXType_VariableArray
                                            ? VARIABLE_SIZE
                                            : clang->getArraySize(type)});
        type = clang->getCanonicalType(
            (is_pointer ? clang->getPointeeType : clang->getArrayElementType)(type));
    }
    result.element = element_name(clang, type);
    return result;
}

static const char *spell_real(struct unit *unit, double value, bool is_float)
{
    const char *sign = signbit(value) ? "-" : "";
    if (!isfinite(value))
        return unit_format(unit, "(%s(%s)%s)", sign, is_float ? "float" : "double",
                           isnan(value) ? "NAN" : "INFINITY");
    value = fabs(value);
    char *digits = NULL;
    for (int precision = 6; precision <= 17; precision++) {
        digits = unit_format(unit, "%.*g", precision, value);
        if (is_float ? strtof(digits, NULL) == (float)value : strtod(digits, NULL) == value)
            break;
    }
    char *comma = strchr(digits, ','); /* of the client's locale */
    if (comma)
        *comma = '.';
    return unit_format(unit, *sign ? "(-%s%s%s)" : "%s%s%s", digits,
                       strpbrk(digits, ".e") ? "" : ".0", is_float ? "f" : "");
}

static const char *spell_integer(struct unit *unit, long long value, const char *type)
{
    const bool is_long = strstr(type, "long");
    const bool is_unsigned = strstr(type, "unsigned") && (is_long || !strchr(type, ' '));
    const char *suffix = strstr(type, "long long") ? "LL" : is_long ? "L" : "";
    if (is_unsigned)
        return unit_format(unit, "%lluU%s", is_long ? (unsigned long long)value : (uint32_t)value,
                           suffix);
    if (value == (is_long ? INT64_MIN : INT32_MIN))
        return unit_format(unit, "(%lld%s - 1)", value + 1, suffix);
    return unit_format(unit, value < 0 ? "(%lld%s)" : "%lld%s", value, suffix);
}

static void try_literal(struct parsed *parsed, CXCursor cursor, struct node *node)
{
    const struct libclang *clang = &parsed->clang;
    const char *element = node->type.element;
    if (!element || node->type.axes.n > 0)
        return;
    CXEvalResult result = clang->Cursor_Evaluate(cursor);
    if (!result)
        return;
    const CXEvalResultKind kind = clang->EvalResult_getKind(result);
    const long long integer = kind == CXEval_Int ? clang->EvalResult_getAsLongLong(result) : 0;
    const double real = kind == CXEval_Float ? clang->EvalResult_getAsDouble(result) : 0;
    clang->EvalResult_dispose(result);
    if (kind != CXEval_Int && kind != CXEval_Float)
        return;
    node->kind = (enum CXCursorKind)NODE_LITERAL;
    node->text = kind == CXEval_Int ? spell_integer(parsed->unit, integer, element)
                                    : spell_real(parsed->unit, real, strcmp(element, "float") == 0);
}

static struct node *copy_node(struct copying *copying, CXCursor cursor, const struct node *parent);
static struct declaration *copy_declaration(struct copying *copying, CXCursor cursor);

static bool is_expression(CXCursor cursor)
{
    return cursor.kind >= CXCursor_FirstExpr && cursor.kind <= CXCursor_LastExpr;
}

static void copy_callee(struct copying *copying, CXCursor cursor, struct declaration *callee)
{
    struct parsed *parsed = copying->parsed;
    const struct libclang *clang = &parsed->clang;
    const CXCursor definition = clang->getCursorDefinition(cursor);
    const CXType type = clang->getCursorType(cursor);
    callee->storage = STORAGE_FUNCTION;
    callee->type = describe(parsed, clang->getResultType(type));
    callee->is_variadic = clang->isFunctionTypeVariadic(type);
    callee->is_users = !clang->Cursor_isNull(definition) &&
                       !clang->Location_isInSystemHeader(clang->getCursorLocation(definition));
    cursor_list parts = children_of(parsed, cursor);
    for (size_t i = 0; i < parts.n; i++)
        callee->is_const |= parts.at[i].kind == CXCursor_ConstAttr;
    cursor = callee->is_users ? definition : cursor;
    for (int k = 0; k < clang->Cursor_getNumArguments(cursor); k++)
        LIST_PUSH(parsed->unit, callee->parameters,
                  copy_declaration(copying, clang->Cursor_getArgument(cursor, (unsigned)k)));
    parts = children_of(parsed, cursor);
    if (takes_scalars(callee) && parts.n > 0 && parts.at[parts.n - 1].kind == CXCursor_CompoundStmt)
        callee->init = copy_node(copying, parts.at[parts.n - 1], NULL);
}

/* libclang gives the sizes that stand in a declaration from the last to the first. */
static void copy_sizes(struct copying *copying, CXCursor cursor, CXCursor init, struct type *type)
{
    const cursor_list parts = children_of(copying->parsed, cursor);
    cursor_list sizes = {0};
    for (size_t i = 0; i < parts.n; i++)
        if (is_expression(parts.at[i]) &&
            (i + 1 < parts.n || copying->parsed->clang.Cursor_isNull(init)))
            LIST_PUSH(copying->parsed->unit, sizes, parts.at[i]);
    size_t n = 0;
    for (size_t k = 0; k < type->axes.n; k++)
        n += type->axes.at[k].size != UNKNOWN_SIZE;
    for (size_t k = 0; n == sizes.n && k < type->axes.n; k++)
        if (type->axes.at[k].size != UNKNOWN_SIZE) {
            type->axes.at[k].expr = copy_node(copying, sizes.at[--n], NULL);
            sizes.n = n;
        }
}

static struct declaration *copy_declaration(struct copying *copying, CXCursor cursor)
{
    struct parsed *parsed = copying->parsed;
    const struct libclang *clang = &parsed->clang;
    const CXCursor first = clang->getCanonicalCursor(cursor);
    for (size_t i = copying->function->declarations.n; i-- > 0;)
        if (!copying->function->declarations.at[i]->whole &&
            clang->equalCursors(copying->function->declarations.at[i]->cursor, first))
            return copying->function->declarations.at[i];
    struct declaration *declaration = unit_alloc(parsed->unit, sizeof *declaration);
    const CXSourceLocation location = clang->getCursorLocation(cursor);
    *declaration = (struct declaration){
        first, take_string(parsed, clang->getCursorSpelling(cursor)),
        .offset = offset_of(parsed, location), .position = position_of(parsed, location)};
    LIST_PUSH(parsed->unit, copying->function->declarations, declaration);
    if (cursor.kind == CXCursor_FunctionDecl) {
        copy_callee(copying, cursor, declaration);
        return declaration;
    }
    declaration->type = describe(parsed, clang->getCursorType(cursor));
    declaration->is_register = clang->Cursor_getStorageClass(cursor) == CX_SC_Register;
    declaration->storage = cursor.kind == CXCursor_TypedefDecl                  ? STORAGE_TYPEDEF
                           : cursor.kind == CXCursor_ParmDecl                   ? STORAGE_PARAMETER
                           : clang->Cursor_hasVarDeclGlobalStorage(cursor) == 1 ? STORAGE_STATIC
                                                                                : STORAGE_AUTOMATIC;
    copy_sizes(copying, cursor, clang->Cursor_getVarDeclInitializer(cursor), &declaration->type);
    return declaration;
}

static void copy_reference(struct copying *copying, CXCursor cursor, struct node *node)
{
    const CXCursor named = copying->parsed->clang.getCursorReferenced(cursor);
    if (named.kind == CXCursor_VarDecl || named.kind == CXCursor_ParmDecl ||
        named.kind == CXCursor_FunctionDecl || named.kind == CXCursor_TypedefDecl)
        node->declaration = copy_declaration(copying, named);
    if (named.kind == CXCursor_EnumConstantDecl ||
        (named.kind == CXCursor_VarDecl && node->type.is_const && !node->type.is_volatile))
        try_literal(copying->parsed, cursor, node);
}

/* Makes node the name of a variable, if it is a member of one. */
static void name_member(struct copying *copying, CXCursor cursor, struct node *node)
{
    struct parsed *parsed = copying->parsed;
    const struct declaration *whole =
        node->children.n == 1 ? node_variable(node->children.at[0]) : NULL;
    if (!whole || !*node->text || (whole->is_register && whole->type.axes.n == 0) ||
        parsed->clang.Cursor_isBitField(parsed->clang.getCursorReferenced(cursor)))
        return;
    const char *name = unit_format(parsed->unit, "%s%s%s", whole->name,
                                   whole->type.axes.n ? "->" : ".", node->text);
    node->kind = CXCursor_DeclRefExpr;
    for (size_t i = 0; i < copying->function->declarations.n; i++) {
        node->declaration = copying->function->declarations.at[i];
        if (node->declaration->whole == whole && strcmp(node->declaration->name, name) == 0)
            return;
    }
    struct declaration *member = part_make(parsed->unit, whole, name, node);
    /* An array of one element at the end of a struct often stands for a longer one. */
    if (member->type.is_array && member->type.axes.at[0].size == 1)
        member->type.axes.at[0].size = UNKNOWN_SIZE;
    LIST_PUSH(parsed->unit, copying->function->declarations, member);
    node->declaration = member;
}

static void copy_details(struct copying *copying, CXCursor cursor, struct node *node)
{
    struct parsed *parsed = copying->parsed;
    const struct libclang *clang = &parsed->clang;
    switch (cursor.kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_UnaryExpr:
        try_literal(parsed, cursor, node);
        break;
    case CXCursor_CallExpr:
        node->text = take_string(parsed, clang->getCursorSpelling(cursor));
        if (strstr(node->text, "__builtin_inf") || strstr(node->text, "__builtin_huge_val") ||
            strstr(node->text, "__builtin_nan"))
            try_literal(parsed, cursor, node);
        break;
    case CXCursor_DeclRefExpr:
    case CXCursor_TypeRef:
        copy_reference(copying, cursor, node);
        break;
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        node->text = take_string(parsed, clang->getBinaryOperatorKindSpelling(
                                             clang->getCursorBinaryOperatorKind(cursor)));
        break;
    case CXCursor_UnaryOperator:
        node->unary = clang->getCursorUnaryOperatorKind(cursor);
        break;
    case CXCursor_LabelStmt:
    case CXCursor_LabelRef:
    case CXCursor_MemberRefExpr:
        node->text = take_string(parsed, clang->getCursorSpelling(cursor));
        break;
    default:
        break;
    }
}

static struct node *copy_node(struct copying *copying, CXCursor cursor, const struct node *parent)
{
    struct parsed *parsed = copying->parsed;
    const struct libclang *clang = &parsed->clang;
    const CXSourceRange extent = clang->getCursorExtent(cursor);
    struct node *node = unit_alloc(parsed->unit, sizeof *node);
    *node = (struct node){cursor.kind, offset_of(parsed, clang->getRangeStart(extent)),
                          offset_of(parsed, clang->getRangeEnd(extent)),
                          position_of(parsed, clang->getRangeStart(extent)), .parent = parent};
    if (!node->position.line && parent)
        node->position = parent->position;
    if (copying->depth++ == MAX_DEPTH)
        unit_fail(parsed->unit, node->position, "the nesting exceeds the limit of %d levels",
                  MAX_DEPTH);
    if (is_expression(cursor))
        node->type = describe(parsed, clang->getCursorType(cursor));
    struct declaration *declared =
        cursor.kind == CXCursor_VarDecl ? copy_declaration(copying, cursor) : NULL;
    node->declaration = declared;
    copy_details(copying, cursor, node);
    const cursor_list children = children_of(parsed, cursor);
    for (size_t i = 0; i < children.n; i++)
        LIST_PUSH(parsed->unit, node->children, copy_node(copying, children.at[i], node));
    if (declared && children.n &&
        !clang->Cursor_isNull(clang->Cursor_getVarDeclInitializer(cursor)))
        declared->init = node->children.at[children.n - 1];
    if (cursor.kind == CXCursor_MemberRefExpr)
        name_member(copying, cursor, node);
    copying->depth--;
    return node;
}

const struct function *function_copy(struct parsed *parsed, CXCursor cursor)
{
    const struct libclang *clang = &parsed->clang;
    struct function *function = unit_alloc(parsed->unit, sizeof *function);
    function->name = take_string(parsed, clang->getCursorSpelling(cursor));
    function->root = copy_node(&(struct copying){parsed, function, 0}, cursor, NULL);
    function->begin = function->root->begin;
    const CXSourceRange comment = clang->Cursor_getCommentRange(cursor);
    const size_t end = offset_of(parsed, clang->getRangeEnd(comment));
    if (end <= function->begin &&
        end + strspn(parsed->unit->text + end, " \t\r\n") == function->begin)
        function->begin = offset_of(parsed, clang->getRangeStart(comment));
    return function;
}
