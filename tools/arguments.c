#include "arguments.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"

static const char help[] =
    "Usage: polyloom [OPTION]... [FILE]...\n"
    "Prints the C loops that run a schedule. Each FILE holds a schedule tree, or a schedule\n"
    "map with a context and options, or is a .cloog, OpenScop or .jscop file. With no FILE,\n"
    "or for -, reads standard input.\n"
    "\n"
    "Output:\n"
    "  -o, --output=FILE          write FILE, which a failed run leaves as it was\n"
    "      --json                 print the AST as JSON, one line for each input\n"
    "      --to-isl               print the input itself in isl's notation, in place of code\n"
    "      --program              print a whole C program that lists the instances\n"
    "  -p, --param=NAME=VALUE     give a parameter its value in that program\n"
    "      --iterator-type=TYPE   declare iterators as TYPE, and take no care of overflow\n"
    "      --parameter-width=BITS parameters are signed integers of BITS bits (default: 32)\n"
    "\n"
    "A picture of a small schedule or kernel, whose parameters -p may set:\n"
    "      --svg[=COLOURS]        print an SVG image, coloured by statement or by tile\n"
    "      --svg-slice=SET        draw only these instances, as in '{ S[i, j, 0] }'\n"
    "      --svg-dependences=MAP  draw these arrows (default: a kernel's flow of values)\n"
    "\n"
    "Kernel files, which add a prototype and statement bodies to a tree:\n"
    "      --target=TARGET        read kernel files, and print the functions that they define,\n"
    "                             for c, openmp, openmp-target, openacc, cuda, vulkan or opencl\n"
    "      --data-plan            print instead what each needs on a device, as a line of JSON\n"
    "      --transform=STEPS      change named loops, as in 'interchange j k; tile i j by 32'\n"
    "      --schedule=FILE        take the schedule tree in FILE, if it computes the same\n"
    "      --optimize             choose a fast order of the loops\n"
    "      --caches=L1,L2         for one core's caches of these bytes (default: 32K,1M)\n"
    "      --vectors=BYTES,N      and for N vector registers of BYTES (default: 32,32)\n"
    "      --reassociate          let floating-point reductions run in another order\n"
    "      --to-kernel            print instead the kernel file, after any transformations\n"
    "      --tile=SIZE[,SIZE]...  tile each permutable band; the last SIZE repeats\n"
    "      --unroll=N             unroll the innermost loops N times\n"
    "      --explain              say above each loop that it is parallel, or why it is not\n"
    "\n"
    "C files, whose regions between #pragma scop and #pragma endscop count as kernels:\n"
    "  -I DIR, -D NAME[=VALUE]    as for a compiler\n"
    "      --keep-refused         warn of a region that cannot be modelled, and leave it as it is\n"
    "      --region=N             work on the Nth region alone\n"
    "\n"
    "Devices:\n"
    "      --group=X[,Y[,Z]]      the threads of a group along each axis of the grid\n"
    "      --block=X[,Y[,Z]]      with --optimize, the points that each thread takes\n"
    "      --strip=N              with --optimize, the iterations that shared memory holds\n"
    "\n"
    "SPIR-V, for the targets vulkan and opencl:\n"
    "      --spirv-triple=TRIPLE      such as spirv1.5-unknown-vulkan1.2 or "
    "spirv32-unknown-opencl\n"
    "      --spirv-capabilities=LIST  the optional ones that may be used (default: Int64,Float64)\n"
    "      --spirv-extensions=LIST    those that may be used\n"
    "      --spirv-module=FILE        write the bare module to FILE, and print JSON in place of C\n"
    "\n"
    "Checks and resources:\n"
    "      --no-validate          do not look for mistakes in the schedule\n"
    "      --max-steps=N          give up on an input after N steps of work\n"
    "      --max-memory=N[K|M|G]  give up on an input that needs more bytes\n"
    "  -j, --jobs=N               work on N inputs at once (default: one for each core)\n"
    "\n"
    "Shape of the code (a switch is on unless it says otherwise):\n"
    "      --[no-]atomic-upper-bound     end loops with i <= min(a, b), not i <= a && i <= b\n"
    "      --[no-]prefer-pdiv            use / and % where the dividend is not negative\n"
    "      --[no-]detect-min-max         write piecewise values with min and max\n"
    "      --[no-]exploit-nested-bounds  omit conditions that inner loops imply\n"
    "      --[no-]group-coscheduled      keep instances with equal times together (off)\n"
    "      --[no-]scale-strides          turn strided loops into loops with step 1\n"
    "      --[no-]allow-else             use else\n"
    "      --[no-]allow-or               use || in conditions\n"
    "      --favor=WHAT                  size, speed, or a balance of the two (default)\n"
    "      --separation-bounds=WHICH     separate by explicit (default) or implicit bounds\n"
    "      --isolate-full-tiles          give full tiles loops with constant trip counts (off)\n"
    "\n"
    "  -h, --help                 print this text\n"
    "      --version              print the version\n";

static const struct {
    const char *off; /* the flag that turns it on is this without "no-" */
    loom_stat (*set)(loom_ctx *ctx, int value);
} switches[N_SWITCHES] = {
    {"no-atomic-upper-bound", loom_options_set_ast_build_atomic_upper_bound},
    {"no-prefer-pdiv", loom_options_set_ast_build_prefer_pdiv},
    {"no-detect-min-max", loom_options_set_ast_build_detect_min_max},
    {"no-exploit-nested-bounds", loom_options_set_ast_build_exploit_nested_bounds},
    {"no-group-coscheduled", loom_options_set_ast_build_group_coscheduled},
    {"no-scale-strides", loom_options_set_ast_build_scale_strides},
    {"no-allow-else", loom_options_set_ast_build_allow_else},
    {"no-allow-or", loom_options_set_ast_build_allow_or},
};

enum flag {
    FLAG_JSON = 256,
    FLAG_ISL,
    FLAG_PROGRAM,
    FLAG_SVG,
    FLAG_SVG_SLICE,
    FLAG_SVG_DEPENDENCES,
    FLAG_ITERATOR_TYPE,
    FLAG_PARAMETER_WIDTH,
    FLAG_FULL_TILES,
    FLAG_TARGET,
    FLAG_DATA_PLAN,
    FLAG_TRANSFORM,
    FLAG_SCHEDULE,
    FLAG_OPTIMIZE,
    FLAG_CACHES,
    FLAG_VECTORS,
    FLAG_REASSOCIATE,
    FLAG_TO_KERNEL,
    FLAG_KEEP_REFUSED,
    FLAG_REGION,
    FLAG_TILE,
    FLAG_UNROLL,
    FLAG_EXPLAIN,
    FLAG_GROUP,
    FLAG_BLOCK,
    FLAG_STRIP,
    FLAG_SPIRV_TRIPLE,
    FLAG_SPIRV_CAPABILITIES,
    FLAG_SPIRV_EXTENSIONS,
    FLAG_SPIRV_MODULE,
    FLAG_NO_VALIDATE,
    FLAG_MAX_STEPS,
    FLAG_MAX_MEMORY,
    FLAG_FAVOR,
    FLAG_SEPARATION_BOUNDS,
    FLAG_VERSION,
    FLAG_SWITCHES /* two for each switch: off, then on */
};

static const struct option plain_flags[] = {
    {"output", required_argument, NULL, 'o'},
    {"json", no_argument, NULL, FLAG_JSON},
    {"to-isl", no_argument, NULL, FLAG_ISL},
    {"program", no_argument, NULL, FLAG_PROGRAM},
    {"svg", optional_argument, NULL, FLAG_SVG},
    {"svg-slice", required_argument, NULL, FLAG_SVG_SLICE},
    {"svg-dependences", required_argument, NULL, FLAG_SVG_DEPENDENCES},
    {"param", required_argument, NULL, 'p'},
    {"iterator-type", required_argument, NULL, FLAG_ITERATOR_TYPE},
    {"parameter-width", required_argument, NULL, FLAG_PARAMETER_WIDTH},
    {"isolate-full-tiles", no_argument, NULL, FLAG_FULL_TILES},
    {"target", required_argument, NULL, FLAG_TARGET},
    {"data-plan", no_argument, NULL, FLAG_DATA_PLAN},
    {"transform", required_argument, NULL, FLAG_TRANSFORM},
    {"schedule", required_argument, NULL, FLAG_SCHEDULE},
    {"optimize", no_argument, NULL, FLAG_OPTIMIZE},
    {"caches", required_argument, NULL, FLAG_CACHES},
    {"vectors", required_argument, NULL, FLAG_VECTORS},
    {"reassociate", no_argument, NULL, FLAG_REASSOCIATE},
    {"to-kernel", no_argument, NULL, FLAG_TO_KERNEL},
    {"keep-refused", no_argument, NULL, FLAG_KEEP_REFUSED},
    {"region", required_argument, NULL, FLAG_REGION},
    {"tile", required_argument, NULL, FLAG_TILE},
    {"unroll", required_argument, NULL, FLAG_UNROLL},
    {"explain", no_argument, NULL, FLAG_EXPLAIN},
    {"group", required_argument, NULL, FLAG_GROUP},
    {"block", required_argument, NULL, FLAG_BLOCK},
    {"strip", required_argument, NULL, FLAG_STRIP},
    {"spirv-triple", required_argument, NULL, FLAG_SPIRV_TRIPLE},
    {"spirv-capabilities", required_argument, NULL, FLAG_SPIRV_CAPABILITIES},
    {"spirv-extensions", required_argument, NULL, FLAG_SPIRV_EXTENSIONS},
    {"spirv-module", required_argument, NULL, FLAG_SPIRV_MODULE},
    {"no-validate", no_argument, NULL, FLAG_NO_VALIDATE},
    {"max-steps", required_argument, NULL, FLAG_MAX_STEPS},
    {"max-memory", required_argument, NULL, FLAG_MAX_MEMORY},
    {"jobs", required_argument, NULL, 'j'},
    {"favor", required_argument, NULL, FLAG_FAVOR},
    {"separation-bounds", required_argument, NULL, FLAG_SEPARATION_BOUNDS},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, FLAG_VERSION},
};

enum { N_PLAIN_FLAGS = sizeof plain_flags / sizeof *plain_flags };

__attribute__((format(printf, 1, 2))) static bool refuse(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fputs("polyloom: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    return false;
}

/* Each letter of units multiplies by another 1024. */
static bool read_count(const char *flag, const char *text, const char *units, uint64_t *count)
{
    char *end = NULL;
    errno = 0;
    *count = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (!isdigit((unsigned char)*text) || *count == 0 || end[unit != NULL])
        return refuse("%s needs a positive integer%s, not '%s'", flag,
                      *units ? " with perhaps K, M or G after it" : "", text);
    const uint64_t factor = unit ? UINT64_C(1024) << 10 * (unit - units) : 1;
    if (errno || __builtin_mul_overflow(*count, factor, count))
        return refuse("%s: %s does not fit 64 bits", flag, text);
    return true;
}

static bool read_parameter(char *text, struct arguments *arguments)
{
    char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return refuse("--param needs NAME=VALUE, not '%s'", text);
    char *end = NULL;
    errno = 0;
    const int64_t value = strtoll(equals + 1, &end, 10);
    if (end == equals + 1 || *end || errno)
        return refuse("--param %s: the value must be an integer that fits 64 bits", text);
    *equals = '\0';
    for (size_t i = 0; i < arguments->n_parameters; i++)
        if (strcmp(arguments->parameters[i].name, text) == 0)
            return refuse("--param gives '%s' a value twice", text);
    arguments->parameters[arguments->n_parameters++] = (struct parameter){text, value};
    return true;
}

static bool choose_format(enum format format, struct arguments *arguments)
{
    if (arguments->format != FORMAT_STATEMENTS &&
        (arguments->format == FORMAT_ISL) != (format == FORMAT_ISL))
        return refuse("--to-isl prints no code, so it excludes --json, --program and --target");
    if (arguments->format != FORMAT_STATEMENTS && arguments->format != format)
        return refuse("--json, --program and --target or --data-plan exclude each other");
    arguments->format = format;
    return true;
}

static bool read_favor(const char *name, int *favor)
{
    static const char *const names[] = {
        [loom_favor_balance] = "balance", [loom_favor_size] = "size", [loom_favor_speed] = "speed"};
    for (*favor = 0; *favor <= loom_favor_speed; ++*favor)
        if (strcmp(name, names[*favor]) == 0)
            return true;
    return refuse("--favor is size, speed or balance, not '%s'", name);
}

static bool read_size(const char *flag, const char *text, int64_t *size)
{
    uint64_t count = 0;
    if (!read_count(flag, text, "", &count))
        return false;
    if (count > INT32_MAX)
        return refuse("%s: %s does not fit 32 bits", flag, text);
    *size = (int64_t)count;
    return true;
}

static bool read_tile_sizes(char *text, int64_t *sizes)
{
    for (size_t k = 0; k < MAX_TILE_SIZES; k++)
        if (!text)
            sizes[k] = sizes[k - 1];
        else if (!read_size("--tile", strsep(&text, ","), &sizes[k]))
            return false;
    return !text || refuse("--tile takes at most %d sizes", MAX_TILE_SIZES);
}

/* The second may be left out. */
static bool read_pair(const char *flag, char *text, const char *units, size_t *first,
                      size_t *second)
{
    uint64_t counts[2] = {0};
    for (size_t k = 0; text && k < 2; k++)
        if (!read_count(flag, strsep(&text, ","), units, &counts[k]))
            return false;
    *first = counts[0];
    *second = counts[1];
    return !text || refuse("%s takes at most two numbers", flag);
}

static bool read_device_sizes(const char *flag, char *text, int64_t *sizes)
{
    for (size_t k = 0; k < MAX_DEVICE_SIZES; k++)
        if (!text)
            sizes[k] = 0;
        else if (!read_size(flag, strsep(&text, ","), &sizes[k]))
            return false;
    return !text || refuse("%s takes at most %d sizes", flag, MAX_DEVICE_SIZES);
}

static bool read_target(const char *name, struct arguments *arguments)
{
    static const char *const names[] = {[loom_target_c] = "c",
                                        [loom_target_openmp] = "openmp",
                                        [loom_target_openmp_target] = "openmp-target",
                                        [loom_target_openacc] = "openacc",
                                        [loom_target_cuda] = "cuda"};
    const bool is_spirv = strcmp(name, "vulkan") == 0 || strcmp(name, "opencl") == 0;
    arguments->kernel.spirv.api = is_spirv ? name : NULL;
    if (is_spirv)
        return choose_format(FORMAT_KERNEL, arguments);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(name, names[i]) == 0) {
            arguments->kernel.target = (enum loom_target)i;
            return choose_format(FORMAT_KERNEL, arguments);
        }
    return refuse("--target is c, openmp, openmp-target, openacc, cuda, vulkan or opencl, not '%s'",
                  name);
}

static bool take_once(const char *flag, const char *value, const char **slot)
{
    if (*slot)
        return refuse("%s is given twice", flag);
    *slot = value;
    return true;
}

static bool read_coloring(const char *name, struct picture_flags *flags)
{
    flags->is_wanted = true;
    flags->coloring = !name                       ? loom_coloring_automatic
                      : strcmp(name, "tile") == 0 ? loom_coloring_tile
                                                  : loom_coloring_statement;
    return flags->coloring != loom_coloring_statement || strcmp(name, "statement") == 0 ||
           refuse("--svg colours by statement or tile, not by '%s'", name);
}

static bool read_flag(int flag, char *value, struct arguments *arguments)
{
    switch (flag) {
    case '?':
        return false;
    case 'o':
        arguments->output = strcmp(value, "-") == 0 ? NULL : value;
        return true;
    case 'p':
        return read_parameter(value, arguments);
    case 'j':
        return read_count("--jobs", value, "", &arguments->threads);
    case FLAG_JSON:
        return choose_format(FORMAT_JSON, arguments);
    case FLAG_ISL:
        return choose_format(FORMAT_ISL, arguments);
    case FLAG_PROGRAM:
        return choose_format(FORMAT_PROGRAM, arguments);
    case FLAG_SVG:
        return read_coloring(value, &arguments->picture);
    case FLAG_SVG_SLICE:
        return take_once("--svg-slice", value, &arguments->picture.slice);
    case FLAG_SVG_DEPENDENCES:
        return take_once("--svg-dependences", value, &arguments->picture.dependences);
    case FLAG_ITERATOR_TYPE:
        arguments->iterator_type = value;
        return true;
    case FLAG_PARAMETER_WIDTH:
        return read_count("--parameter-width", value, "", &arguments->parameter_width) &&
               ((arguments->parameter_width >= 2 && arguments->parameter_width <= 64) ||
                refuse("--parameter-width needs 2 to 64 bits, not %s", value));
    case FLAG_FULL_TILES:
        arguments->full_tiles = true;
        return true;
    case FLAG_TARGET:
        return read_target(value, arguments);
    case FLAG_DATA_PLAN:
        arguments->kernel.data_plan = true;
        return choose_format(FORMAT_KERNEL, arguments);
    case FLAG_TRANSFORM:
        return take_once("--transform", value, &arguments->kernel.script);
    case FLAG_SCHEDULE:
        return take_once("--schedule", value, &arguments->kernel.schedule);
    case FLAG_OPTIMIZE:
        arguments->kernel.optimize = true;
        return true;
    case FLAG_CACHES:
        return read_pair("--caches", value, "KMG", &arguments->kernel.machine.l1_bytes,
                         &arguments->kernel.machine.l2_bytes);
    case FLAG_VECTORS:
        return read_pair("--vectors", value, "", &arguments->kernel.machine.vector_bytes,
                         &arguments->kernel.machine.vector_registers);
    case FLAG_REASSOCIATE:
        arguments->kernel.reassociate = true;
        return true;
    case FLAG_TO_KERNEL:
        arguments->kernel.kernel_file = true;
        return choose_format(FORMAT_KERNEL, arguments);
    case 'I':
    case 'D':
        arguments->c.compiler[arguments->c.n_compiler++] = flag == 'I' ? "-I" : "-D";
        arguments->c.compiler[arguments->c.n_compiler++] = value;
        return true;
    case FLAG_KEEP_REFUSED:
        arguments->c.keeps_refused = true;
        return true;
    case FLAG_REGION:
        return read_count("--region", value, "", &arguments->c.region);
    case FLAG_TILE:
        return read_tile_sizes(value, arguments->kernel.tile_sizes);
    case FLAG_UNROLL:
        return read_size("--unroll", value, &arguments->kernel.unroll);
    case FLAG_EXPLAIN:
        arguments->kernel.explain = true;
        return true;
    case FLAG_GROUP:
        return read_device_sizes("--group", value,
                                 arguments->kernel.device_sizes[loom_device_group]);
    case FLAG_BLOCK:
        return read_device_sizes("--block", value,
                                 arguments->kernel.device_sizes[loom_device_block]);
    case FLAG_STRIP:
        return read_size("--strip", value, arguments->kernel.device_sizes[loom_device_strip]);
    case FLAG_SPIRV_TRIPLE:
        arguments->kernel.spirv.triple = value;
        return true;
    case FLAG_SPIRV_CAPABILITIES:
        arguments->kernel.spirv.capabilities = value;
        return true;
    case FLAG_SPIRV_EXTENSIONS:
        arguments->kernel.spirv.extensions = value;
        return true;
    case FLAG_SPIRV_MODULE:
        arguments->kernel.spirv.module = value;
        return true;
    case FLAG_NO_VALIDATE:
        arguments->validate = false;
        return true;
    case FLAG_MAX_STEPS:
        return read_count("--max-steps", value, "", &arguments->max_steps);
    case FLAG_MAX_MEMORY:
        return read_count("--max-memory", value, "KMG", &arguments->max_memory);
    case FLAG_FAVOR:
        return read_favor(value, &arguments->favor);
    case FLAG_SEPARATION_BOUNDS:
        arguments->implicit_separation_bounds =
            strcmp(value, "implicit") == 0 ? CHOICE_ON : CHOICE_OFF;
        return arguments->implicit_separation_bounds == CHOICE_ON ||
               strcmp(value, "explicit") == 0 ||
               refuse("--separation-bounds is explicit or implicit, not '%s'", value);
    default:
        arguments->switches[(flag - FLAG_SWITCHES) / 2] =
            (flag - FLAG_SWITCHES) % 2 ? CHOICE_ON : CHOICE_OFF;
        return true;
    }
}

static bool are_sizes_consistent(const struct kernel_flags *flags)
{
    const bool has_groups = flags->spirv.api || flags->target == loom_target_cuda;
    if (*flags->device_sizes[loom_device_group] && !targets_device(flags))
        return refuse("--group needs a target that runs on a device");
    if ((*flags->device_sizes[loom_device_block] || *flags->device_sizes[loom_device_strip]) &&
        !(has_groups && flags->optimize))
        return refuse("--block and --strip need --optimize, and the target cuda, vulkan or opencl");
    return true;
}

static bool is_spirv_consistent(const struct arguments *arguments)
{
    const struct spirv_flags *flags = &arguments->kernel.spirv;
    if (!flags->api && (flags->triple || flags->capabilities || flags->extensions || flags->module))
        return refuse("the --spirv- options need --target=vulkan or --target=opencl");
    if (flags->module && arguments->kernel.explain)
        return refuse("--explain writes comments in C, so not with --spirv-module");
    if (!flags->module)
        return true;
    if (arguments->n_files > 1 || arguments->kernel.data_plan)
        return refuse("--spirv-module takes one input, and no --data-plan");
    if (would_overwrite(flags->module, arguments->files[0]))
        return refuse("the module %s is also an input", flags->module);
    if (is_standard_input(flags->module))
        return refuse("--spirv-module needs a file, since the JSON goes to standard output");
    if (arguments->output && are_same_place(arguments->output, flags->module))
        return refuse("the module %s is also the output", flags->module);
    return true;
}

static bool is_picture_consistent(const struct arguments *arguments)
{
    const struct picture_flags *flags = &arguments->picture;
    const struct kernel_flags *kernel = &arguments->kernel;
    if (!flags->is_wanted)
        return (!flags->slice && !flags->dependences) || refuse("the --svg- options need --svg");
    if ((arguments->format != FORMAT_STATEMENTS && arguments->format != FORMAT_KERNEL) ||
        kernel->data_plan || kernel->kernel_file || kernel->spirv.module)
        return refuse("--svg prints a picture, so it excludes the other outputs");
    return arguments->n_files == 1 || refuse("--svg takes one input, not %zu", arguments->n_files);
}

/* A picture needs no target, so it takes a kernel wherever a flag asks for one. */
static bool implies_kernel(const struct arguments *arguments)
{
    const struct kernel_flags *kernel = &arguments->kernel;
    return arguments->picture.is_wanted && arguments->format == FORMAT_STATEMENTS &&
           (kernel->tile_sizes[0] || kernel->unroll || kernel->script || kernel->schedule ||
            kernel->reassociate || kernel->optimize || arguments->c.n_compiler ||
            arguments->c.region);
}

static bool is_consistent(const struct arguments *arguments)
{
    if (arguments->n_parameters && arguments->format != FORMAT_PROGRAM &&
        !arguments->picture.is_wanted)
        return refuse("--param needs --program or --svg");
    if (arguments->n_files > 1 && arguments->format == FORMAT_ISL)
        return refuse("--to-isl takes one input, not %zu", arguments->n_files);
    if (arguments->n_files > 1 && arguments->format == FORMAT_PROGRAM)
        return refuse("--program takes one input, not %zu", arguments->n_files);
    const struct kernel_flags *kernel = &arguments->kernel;
    if ((kernel->tile_sizes[0] || kernel->unroll || kernel->explain) &&
        arguments->format != FORMAT_KERNEL)
        return refuse("--tile, --unroll and --explain need --target and a kernel file");
    if ((kernel->script || kernel->schedule || kernel->reassociate) &&
        arguments->format != FORMAT_KERNEL)
        return refuse("--transform, --schedule and --reassociate need --target");
    if (kernel->optimize && arguments->format != FORMAT_KERNEL)
        return refuse("--optimize needs --target");
    if ((kernel->machine.l1_bytes || kernel->machine.vector_bytes) && !kernel->optimize)
        return refuse("--caches and --vectors need --optimize");
    if (kernel->schedule && arguments->output &&
        would_overwrite(arguments->output, kernel->schedule))
        return refuse("the output %s is also an input", arguments->output);
    if (arguments->parameter_width && arguments->format == FORMAT_KERNEL)
        return refuse("--parameter-width does not suit a kernel, whose prototype gives the types");
    if (kernel->kernel_file &&
        (kernel->data_plan || kernel->spirv.module || arguments->n_files > 1))
        return refuse("--to-kernel takes one input, and no --data-plan or --spirv-module");
    if ((arguments->c.n_compiler || arguments->c.region || arguments->c.keeps_refused) &&
        arguments->format != FORMAT_KERNEL)
        return refuse("-I, -D, --region and --keep-refused need --target and a C file");
    size_t standard_inputs = 0;
    for (size_t i = 0; i < arguments->n_files; i++) {
        if (is_standard_input(arguments->files[i]) && ++standard_inputs > 1)
            return refuse("standard input can be read only once");
        if (arguments->output && would_overwrite(arguments->output, arguments->files[i]))
            return refuse("the output %s is also an input", arguments->output);
    }
    return true;
}

static char *device_file_for(const struct arguments *arguments)
{
    const char *suffix = arguments->output ? strrchr(arguments->output, '.') : NULL;
    char *path = NULL;
    if (arguments->n_files > 1 || !suffix || strcmp(suffix, ".c") != 0 ||
        asprintf(&path, "%su", arguments->output) < 0)
        return NULL;
    if (!would_overwrite(path, arguments->files[0]))
        return path;
    free(path);
    return NULL;
}

static int inform(int flag)
{
    char version[64];
    snprintf(version, sizeof version, "polyloom %s\n", loom_version());
    const char *text = flag == 'h' ? help : version;
    return write_output(NULL, &text, 1, NULL) ? EXIT_SUCCESS : EXIT_FAILURE;
}

bool read_arguments(int argc, char **argv, struct arguments *arguments, int *status)
{
    static char *const standard_input[] = {"-"};
    struct option flags[N_PLAIN_FLAGS + 2 * N_SWITCHES + 1] = {0};
    memcpy(flags, plain_flags, sizeof plain_flags);
    for (int i = 0; i < 2 * N_SWITCHES; i++) {
        const char *name = switches[i / 2].off + (i % 2 ? strlen("no-") : 0);
        flags[N_PLAIN_FLAGS + i] = (struct option){name, no_argument, NULL, FLAG_SWITCHES + i};
    }

    *arguments = (struct arguments){.validate = true,
                                    .parameters = calloc((size_t)argc, sizeof(struct parameter)),
                                    .c.compiler = calloc(2 * (size_t)argc, sizeof(char *))};
    *status = EXIT_FAILURE;
    if (!arguments->parameters || !arguments->c.compiler)
        return refuse("out of memory");
    bool fine = true;
    for (int flag = 0;
         fine && (flag = getopt_long(argc, argv, "o:p:j:hI:D:", flags, NULL)) != -1;) {
        if (flag == 'h' || flag == FLAG_VERSION) {
            *status = inform(flag);
            return false;
        }
        fine = read_flag(flag, optarg, arguments);
    }
    arguments->files = optind < argc ? argv + optind : standard_input;
    arguments->n_files = optind < argc ? (size_t)(argc - optind) : 1;
    arguments->c.device_file = device_file_for(arguments);
    if (implies_kernel(arguments))
        arguments->format = FORMAT_KERNEL;
    if (fine && is_picture_consistent(arguments) && is_consistent(arguments) &&
        are_sizes_consistent(&arguments->kernel) && is_spirv_consistent(arguments))
        return true;
    fputs("Try 'polyloom --help'.\n", stderr);
    *status = EXIT_USAGE;
    return false;
}

/* The values of a program's parameters must fit too. */
static int parameter_width(loom_ctx *ctx, const struct arguments *arguments)
{
    int bits = arguments->parameter_width ? (int)arguments->parameter_width
                                          : loom_options_get_ast_parameter_width(ctx);
    for (size_t i = 0; i < arguments->n_parameters; i++) {
        const int64_t value = arguments->parameters[i].value;
        while ((value < 0 ? ~value : value) >> (bits - 1))
            bits++;
    }
    return bits;
}

loom_stat configure(loom_ctx *ctx, const struct arguments *arguments)
{
    loom_ctx_set_max_steps(ctx, arguments->max_steps);
    loom_ctx_set_max_memory(ctx, arguments->max_memory < SIZE_MAX ? (size_t)arguments->max_memory
                                                                  : SIZE_MAX);
    for (size_t i = 0; i < N_SWITCHES; i++)
        if (arguments->switches[i] != CHOICE_DEFAULT)
            switches[i].set(ctx, arguments->switches[i] == CHOICE_ON);
    loom_options_set_ast_build_favor(ctx, arguments->favor);
    if (arguments->implicit_separation_bounds != CHOICE_DEFAULT)
        loom_options_set_ast_build_separation_bounds(ctx, arguments->implicit_separation_bounds ==
                                                              CHOICE_ON);
    loom_options_set_ast_print_outermost_block(ctx, 0);
    const char *type = arguments->iterator_type;
    loom_options_set_ast_parameter_width(ctx, parameter_width(ctx, arguments));
    return type ? loom_options_set_ast_iterator_type(ctx, type) : loom_stat_ok;
}
