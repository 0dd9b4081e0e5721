/* libclang, loaded on demand: that takes longer than all the work on most other inputs. */
#ifndef LOOM_CFRONT_LIBCLANG_H
#define LOOM_CFRONT_LIBCLANG_H

#include <clang-c/Index.h>

#include "unit.h"

/* clang-format off */
#define LIBCLANG_FUNCTIONS(X) \
    X(createIndex) X(disposeIndex) X(parseTranslationUnit2) X(disposeTranslationUnit) \
    X(getTranslationUnitCursor) X(getCString) X(disposeString) X(getFile) X(getFileName) \
    X(File_isEqual) X(getNumDiagnostics) X(getDiagnostic) X(disposeDiagnostic) \
    X(getDiagnosticSeverity) X(getDiagnosticLocation) X(getDiagnosticSpelling) \
    X(getLocationForOffset) X(getExpansionLocation) X(getFileLocation) X(getRange) \
    X(getRangeStart) X(getRangeEnd) X(Location_isInSystemHeader) X(tokenize) X(disposeTokens) \
    X(getTokenExtent) X(getTokenKind) X(getSkippedRanges) X(disposeSourceRangeList) \
    X(visitChildren) X(equalCursors) X(getCursorExtent) X(getCursorLocation) X(getCursorSpelling) \
    X(getCursorType) X(getCursorReferenced) X(getCursorDefinition) X(getCanonicalCursor) \
    X(getCursorBinaryOperatorKind) X(getBinaryOperatorKindSpelling) \
    X(getCursorUnaryOperatorKind) X(Cursor_isNull) X(Cursor_getCommentRange) \
    X(Cursor_getStorageClass) X(Cursor_hasVarDeclGlobalStorage) X(Cursor_getVarDeclInitializer) \
    X(Cursor_getNumArguments) X(Cursor_getArgument) X(Cursor_Evaluate) X(EvalResult_dispose) \
    X(EvalResult_getKind) X(EvalResult_getAsDouble) X(EvalResult_getAsLongLong) \
    X(getCanonicalType) X(getTypeSpelling) X(getTypeDeclaration) X(getEnumDeclIntegerType) \
    X(getPointeeType) X(getArrayElementType) X(getArraySize) X(getResultType) \
    X(isConstQualifiedType) X(isVolatileQualifiedType) X(isRestrictQualifiedType) \
    X(isFunctionTypeVariadic) X(Type_getSizeOf) X(Cursor_isBitField)
/* clang-format on */

struct libclang {
#define DECLARE(name) __typeof__(clang_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
    LIBCLANG_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* A unit that libclang has parsed. */
struct parsed {
    struct unit *unit;
    struct libclang clang;
    CXIndex index;
    CXTranslationUnit translation;
    CXFile file;
};

typedef LIST(CXCursor) cursor_list;

/* Fails at the first error in the text. In any case, call parsed_close afterwards. */
void parsed_open(struct parsed *parsed, const char *const *flags, size_t n_flags);
void parsed_close(struct parsed *parsed);

cursor_list children_of(struct parsed *parsed, CXCursor cursor);
/* Disposes of string. */
const char *take_string(struct parsed *parsed, CXString string);
/* In the unit's text, where a macro is used; SIZE_MAX in another file. */
size_t offset_of(struct parsed *parsed, CXSourceLocation location);
/* Its line is 0 in another file. */
struct position position_of(struct parsed *parsed, CXSourceLocation location);

#endif
