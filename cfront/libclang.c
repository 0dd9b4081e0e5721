#include "libclang.h"

#include <dlfcn.h>
#include <stdint.h>

/* The build gives the places that it found. */
#ifndef LIBCLANG_FILE
#define LIBCLANG_FILE "libclang.so"
#define COMPILER_HEADERS "/usr/include"
#endif

static void *find_function(struct unit *unit, void *library, const char *name)
{
    void *function = dlsym(library, name);
    if (!function)
        unit_fail(unit, (struct position){0}, "%s has no function %s", LIBCLANG_FILE, name);
    return function;
}

static void load(struct parsed *parsed)
{
    /* LLVM cannot be unloaded safely. */
    void *library = dlopen(LIBCLANG_FILE, RTLD_LAZY | RTLD_NODELETE);
    if (!library)
        unit_fail(parsed->unit, (struct position){0}, "reading C needs libclang: %s", dlerror());
#define LOAD(name)                                                                                 \
    *(void **)&parsed->clang.name = find_function(parsed->unit, library, "clang_" #name);
    LIBCLANG_FUNCTIONS(LOAD)
#undef LOAD
    dlclose(library);
}

const char *take_string(struct parsed *parsed, CXString string)
{
    const char *text = parsed->clang.getCString(string);
    const char *copy = unit_format(parsed->unit, "%s", text ? text : "");
    parsed->clang.disposeString(string);
    return copy;
}

size_t offset_of(struct parsed *parsed, CXSourceLocation location)
{
    CXFile file = NULL;
    unsigned offset = 0;
    parsed->clang.getExpansionLocation(location, &file, NULL, NULL, &offset);
    return file && parsed->clang.File_isEqual(file, parsed->file) ? offset : SIZE_MAX;
}

struct position position_of(struct parsed *parsed, CXSourceLocation location)
{
    CXFile file = NULL;
    struct position position = {0, 1};
    unsigned offset = 0;
    parsed->clang.getFileLocation(location, &file, &position.line, NULL, &offset);
    if (!file || !parsed->clang.File_isEqual(file, parsed->file))
        return (struct position){0};
    for (size_t i = unit_line_start(parsed->unit, offset); i < offset; i++)
        position.column += (parsed->unit->text[i] & 0xC0) != 0x80;
    return position;
}

/* The system's headers may be meant for another compiler. */
static void check_diagnostic(struct parsed *parsed, unsigned number)
{
    const struct libclang *clang = &parsed->clang;
    struct unit *unit = parsed->unit;
    CXDiagnostic diagnostic = clang->getDiagnostic(parsed->translation, number);
    const enum CXDiagnosticSeverity severity = clang->getDiagnosticSeverity(diagnostic);
    const CXSourceLocation location = clang->getDiagnosticLocation(diagnostic);
    const char *cause = take_string(parsed, clang->getDiagnosticSpelling(diagnostic));
    clang->disposeDiagnostic(diagnostic);
    if (severity < CXDiagnostic_Error ||
        (severity == CXDiagnostic_Error && clang->Location_isInSystemHeader(location)))
        return;
    unit->failure = (struct failure){NULL, position_of(parsed, location), cause};
    CXFile file = NULL;
    struct position elsewhere = {0};
    clang->getFileLocation(location, &file, &elsewhere.line, &elsewhere.column, NULL);
    if (file && !unit->failure.position.line)
        unit->failure =
            (struct failure){take_string(parsed, clang->getFileName(file)), elsewhere, cause};
    longjmp(*unit->on_failure, 1);
}

void parsed_open(struct parsed *parsed, const char *const *flags, size_t n_flags)
{
    /* What GCC only warns of is no error, and its headers, such as <omp.h>, are found. */
    static const char *const usual[] = {
        "-xc",        "-Wno-everything", "-ferror-limit=0", "-fparse-all-comments",
        "-idirafter", COMPILER_HEADERS};
    struct unit *unit = parsed->unit;
    load(parsed);
    name_list all = {0};
    for (size_t i = 0; i < sizeof usual / sizeof *usual; i++)
        LIST_PUSH(unit, all, usual[i]);
    for (size_t i = 0; i < n_flags; i++)
        LIST_PUSH(unit, all, flags[i]);
    /* A name that starts with - would be taken for a flag. */
    const char *name = unit_format(unit, "%s%s", *unit->file == '-' ? "./" : "", unit->file);
    struct CXUnsavedFile contents = {name, unit->text, unit->length};
    parsed->index = parsed->clang.createIndex(0, 0);
    if (parsed->clang.parseTranslationUnit2(parsed->index, name, all.at, (int)all.n, &contents, 1,
                                            CXTranslationUnit_DetailedPreprocessingRecord,
                                            &parsed->translation) != CXError_Success)
        unit_fail(unit, (struct position){0}, "libclang cannot read the file with these flags");
    parsed->file = parsed->clang.getFile(parsed->translation, name);
    for (unsigned i = 0; i < parsed->clang.getNumDiagnostics(parsed->translation); i++)
        check_diagnostic(parsed, i);
}

void parsed_close(struct parsed *parsed)
{
    if (parsed->translation)
        parsed->clang.disposeTranslationUnit(parsed->translation);
    if (parsed->index)
        parsed->clang.disposeIndex(parsed->index);
}

/* Counts only, if there is no room: a failure must not jump across libclang. */
static enum CXChildVisitResult note_child(CXCursor child, CXCursor parent, CXClientData data)
{
    cursor_list *children = data;
    (void)parent;
    if (children->n < children->capacity)
        children->at[children->n] = child;
    children->n++;
    return CXChildVisit_Continue;
}

cursor_list children_of(struct parsed *parsed, CXCursor cursor)
{
    cursor_list counted = {0};
    parsed->clang.visitChildren(cursor, note_child, &counted);
    cursor_list children = {unit_alloc(parsed->unit, counted.n * sizeof(CXCursor)), 0, counted.n};
    parsed->clang.visitChildren(cursor, note_child, &children);
    return children;
}
