/* The device of polyloom-opencl. Its queue is in order, which keeps the dispatches apart. */
#define CL_TARGET_OPENCL_VERSION 210
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "run.h"

/* MAX_QUEUED bounds the memory that the queue takes in a long time loop. */
enum { MAX_CHOICES = 32, MAX_QUEUED = 1024 };

struct buffer {
    cl_mem memory, pinned;
};

struct compiled {
    cl_program program;
    bool has_narrow_pointers;
    size_t n_entry_points;
    struct entry_point {
        cl_kernel kernel; /* made at the first dispatch */
        size_t largest_group;
    } entry_points[];
};

static struct device {
    cl_device_id id, best[2]; /* for calls without source text, and with it */
    char name[NAME_BYTES];
    cl_context context;
    cl_command_queue queue;
    size_t n_queued;
} device;

DEFINE_PUBLIC_CALLS(opencl)

void loom_opencl_begin_v2(const struct loom_run_module *module, const char *const *source,
                          const struct loom_run_section *sections)
{
    run_begin(module, source, sections);
}

static bool check(const char *call, cl_int result)
{
    return result == CL_SUCCESS || run_fail("%s failed with the OpenCL error %d", call, result);
}

#define CHECKED(call, ...) check(#call, call(__VA_ARGS__))

static bool text_has(cl_device_id id, cl_device_info what, const char *word)
{
    size_t length = 0;
    char *text =
        clGetDeviceInfo(id, what, 0, NULL, &length) == CL_SUCCESS ? calloc(length + 1, 1) : NULL;
    const bool found =
        text && clGetDeviceInfo(id, what, length, text, NULL) == CL_SUCCESS && strstr(text, word);
    free(text);
    return found;
}

/* 0 if the device does not say. */
static cl_bitfield bits_of(cl_device_id id, cl_device_info what)
{
    cl_bitfield bits = 0;
    return clGetDeviceInfo(id, what, sizeof bits, &bits, NULL) == CL_SUCCESS ? bits : 0;
}

typedef cl_program(CL_API_CALL *spirv_reader)(cl_context, const void *, size_t, cl_int *);

/* NULL if the device takes no SPIR-V. A driver from before 2.1 has no clCreateProgramWithIL. */
static spirv_reader reader_of(cl_device_id id)
{
    cl_platform_id platform = NULL;
    if (!text_has(id, CL_DEVICE_IL_VERSION, "SPIR-V"))
        return NULL;
    if (!text_has(id, CL_DEVICE_VERSION, "OpenCL 1.") &&
        !text_has(id, CL_DEVICE_VERSION, "OpenCL 2.0"))
        return clCreateProgramWithIL;
    if (clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform, NULL) !=
        CL_SUCCESS)
        return NULL;
    return (spirv_reader)clGetExtensionFunctionAddressForPlatform(platform,
                                                                  "clCreateProgramWithILKHR");
}

/* A device that can run the code comes first, then a GPU, and then one with doubles. */
static int merit(cl_device_id id, bool has_source)
{
    return 4 * (has_source || reader_of(id)) +
           2 * !(bits_of(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) +
           (bits_of(id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0);
}

static bool choose_device(void)
{
    cl_platform_id platforms[MAX_CHOICES];
    cl_uint n_platforms = 0;
    const cl_int result = clGetPlatformIDs(MAX_CHOICES, platforms, &n_platforms);
    if (result != CL_SUCCESS)
        return run_fail("there is no OpenCL driver: clGetPlatformIDs gave the error %d", result);
    for (cl_uint i = 0; i < n_platforms && i < MAX_CHOICES; i++) {
        cl_device_id ids[MAX_CHOICES];
        cl_uint n = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_CHOICES, ids, &n) != CL_SUCCESS)
            continue;
        for (cl_uint k = 0; k < n && k < MAX_CHOICES; k++)
            for (int has_source = 0; has_source < 2; has_source++)
                if (!device.best[has_source] ||
                    merit(ids[k], has_source) > merit(device.best[has_source], has_source))
                    device.best[has_source] = ids[k];
    }
    return device.best[0] || run_fail("there is no OpenCL device");
}

bool device_suits(bool has_source)
{
    return device.id == device.best[has_source];
}

const char *device_name(void)
{
    return device.name;
}

bool device_open(bool has_source)
{
    cl_int result = CL_SUCCESS;
    if (!choose_device())
        return false;
    device.id = device.best[has_source];
    if (clGetDeviceInfo(device.id, CL_DEVICE_NAME, sizeof device.name - 1, device.name, NULL) !=
        CL_SUCCESS)
        strcpy(device.name, "the device");
    device.context = clCreateContext(NULL, 1, &device.id, NULL, NULL, &result);
    if (!check("clCreateContext", result))
        return false;
    device.queue = clCreateCommandQueue(device.context, device.id, 0, &result);
    return check("clCreateCommandQueue", result);
}

void device_close(void)
{
    if (device.queue)
        CHECKED(clReleaseCommandQueue, device.queue);
    if (device.context)
        CHECKED(clReleaseContext, device.context);
    device = (struct device){0};
}

static bool has_narrow_pointers(const struct loom_run_module *module)
{
    uint32_t opcode = 0;
    size_t position = 0;
    const uint32_t *operands = NULL;
    do
        operands = run_next_instruction(module, &position, &opcode);
    while (operands && opcode != SpvOpMemoryModel);
    return operands && *operands == SpvAddressingModelPhysical32;
}

static bool fail_with_log(cl_program program, cl_int result, const char *what)
{
    size_t length = 0;
    char *log = NULL;
    if (program && clGetProgramBuildInfo(program, device.id, CL_PROGRAM_BUILD_LOG, 0, NULL,
                                         &length) == CL_SUCCESS)
        log = calloc(length + 1, 1);
    const bool has_log = log && clGetProgramBuildInfo(program, device.id, CL_PROGRAM_BUILD_LOG,
                                                      length, log, NULL) == CL_SUCCESS;
    run_fail("the device refuses %s, with the OpenCL error %d. %s", what, result,
             has_log ? log : "");
    free(log);
    return false;
}

/* Division and square roots of floats round as in C, where the device can do that. */
static cl_int build(cl_program program)
{
    const bool rounds =
        bits_of(device.id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    return clBuildProgram(program, 1, &device.id,
                          rounds ? "-cl-fp32-correctly-rounded-divide-sqrt" : "", NULL, NULL);
}

static bool compile_source(struct compiled *made, const char *const *source)
{
    cl_uint n = 0;
    cl_int result = CL_SUCCESS;
    while (source[n])
        n++;
    if (made->program)
        CHECKED(clReleaseProgram, made->program);
    made->program =
        clCreateProgramWithSource(device.context, n, (const char **)source, NULL, &result);
    if (result == CL_SUCCESS)
        result = build(made->program);
    return result == CL_SUCCESS || fail_with_log(made->program, result, "the OpenCL C");
}

bool device_compile(const struct loom_run_module *module, const char *const *source,
                    struct compiled **compiled)
{
    struct compiled *made = *compiled =
        run_allocate(1, sizeof *made + module->n_entry_points * sizeof *made->entry_points);
    if (!made)
        return false;
    made->n_entry_points = module->n_entry_points;
    made->has_narrow_pointers = has_narrow_pointers(module);
    const char *wish = getenv("POLYLOOM_OPENCL");
    const spirv_reader reader =
        source && wish && strcmp(wish, "c") == 0 ? NULL : reader_of(device.id);
    cl_int result = CL_INVALID_OPERATION;
    if (reader)
        made->program =
            reader(device.context, module->words, module->n_words * sizeof *module->words, &result);
    if (result == CL_SUCCESS)
        result = build(made->program);
    if (result != CL_SUCCESS && source && !(wish && strcmp(wish, "spirv") == 0))
        return compile_source(made, source);
    return result == CL_SUCCESS ||
           fail_with_log(made->program, result,
                         made->has_narrow_pointers ? "SPIR-V with 32-bit pointers"
                                                   : "SPIR-V with 64-bit pointers");
}

void device_free_compiled(struct compiled *compiled)
{
    for (size_t i = 0; i < compiled->n_entry_points; i++)
        if (compiled->entry_points[i].kernel)
            CHECKED(clReleaseKernel, compiled->entry_points[i].kernel);
    if (compiled->program)
        CHECKED(clReleaseProgram, compiled->program);
    free(compiled);
}

bool device_can_address(const struct compiled *compiled, size_t bytes)
{
    return !compiled->has_narrow_pointers || bytes <= INT32_MAX ||
           run_fail("a section of %zu bytes is too large for 32-bit pointers", bytes);
}

/* A mapped buffer in the host's memory is OpenCL's way to pinned memory. */
bool device_allocate(struct section *section)
{
    struct buffer *buffer = section->buffer = run_allocate(1, sizeof *buffer);
    if (!buffer)
        return false;
    cl_int result = CL_SUCCESS;
    buffer->memory =
        clCreateBuffer(device.context, CL_MEM_READ_WRITE, section->capacity, NULL, &result);
    if (result == CL_SUCCESS)
        buffer->pinned = clCreateBuffer(device.context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                        section->capacity, NULL, &result);
    if (!check("clCreateBuffer", result))
        return false;
    section->staging =
        clEnqueueMapBuffer(device.queue, buffer->pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                           section->capacity, 0, NULL, NULL, &result);
    return check("clEnqueueMapBuffer", result);
}

void device_free_section(struct section *section)
{
    /* No call depends on the buffer any more, so a failure here is not one of a call. */
    struct buffer *buffer = section->buffer;
    if (section->staging && clEnqueueUnmapMemObject(device.queue, buffer->pinned, section->staging,
                                                    0, NULL, NULL) == CL_SUCCESS)
        (void)clFinish(device.queue);
    if (buffer->pinned)
        (void)clReleaseMemObject(buffer->pinned);
    if (buffer->memory)
        (void)clReleaseMemObject(buffer->memory);
    free(buffer);
}

bool device_start(const struct call *call)
{
    (void)call;
    return true;
}

bool device_copy(const struct section *section, size_t start, size_t bytes, bool is_inward)
{
    cl_mem memory = section->buffer->memory;
    char *staging = section->staging + start;
    return (is_inward ? CHECKED(clEnqueueWriteBuffer, device.queue, memory, CL_FALSE, start, bytes,
                                staging, 0, NULL, NULL)
                      : CHECKED(clEnqueueReadBuffer, device.queue, memory, CL_FALSE, start, bytes,
                                staging, 0, NULL, NULL)) &&
           CHECKED(clFlush, device.queue);
}

static bool make_kernel(cl_program program, uint32_t number, struct entry_point *entry)
{
    char name[32];
    cl_int result = CL_SUCCESS;
    snprintf(name, sizeof name, "dispatch_%u", number);
    entry->kernel = clCreateKernel(program, name, &result);
    return check("clCreateKernel", result) &&
           CHECKED(clGetKernelWorkGroupInfo, entry->kernel, device.id, CL_KERNEL_WORK_GROUP_SIZE,
                   sizeof entry->largest_group, &entry->largest_group, NULL);
}

static bool set_input(const struct call *call, cl_kernel kernel, cl_uint position,
                      const struct loom_run_input *input)
{
    if (input->bytes)
        return CHECKED(clSetKernelArg, kernel, position, input->bytes, &input->value);
    return CHECKED(clSetKernelArg, kernel, position, sizeof(cl_mem),
                   &call->sections[input->value.i].buffer->memory);
}

bool device_dispatch(const struct call *call, const struct loom_run_dispatch *dispatch,
                     const uint32_t groups[AXES])
{
    struct entry_point *entry = &call->compiled->entry_points[dispatch->entry_point];
    if (!entry->kernel && !make_kernel(call->compiled->program, dispatch->entry_point, entry))
        return false;
    for (cl_uint i = 0; i < dispatch->n_inputs; i++)
        if (!set_input(call, entry->kernel, i, &dispatch->inputs[i]))
            return false;
    size_t global[AXES];
    size_t local[AXES];
    for (size_t axis = 0; axis < AXES; axis++) {
        local[axis] = dispatch->group_size[axis];
        global[axis] = local[axis] * groups[axis];
    }
    const bool group_fits = local[0] * local[1] * local[2] <= entry->largest_group;
    return CHECKED(clEnqueueNDRangeKernel, device.queue, entry->kernel, AXES, NULL, global,
                   group_fits ? local : NULL, 0, NULL, NULL) &&
           (++device.n_queued < MAX_QUEUED || device_finish());
}

bool device_finish(void)
{
    device.n_queued = 0;
    return CHECKED(clFinish, device.queue);
}
