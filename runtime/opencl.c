/* The device of polyloom-opencl. Its queue is in order, which keeps the dispatches apart. */
#define CL_TARGET_OPENCL_VERSION 210
#include <CL/cl.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>

#include "run.h"

/* MAX_QUEUED bounds the memory that the queue takes in a long time loop. */
enum { MAX_CHOICES = 32, MAX_QUEUED = 1024 };

struct buffer {
    cl_mem memory;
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
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    size_t n_queued;
} device;

DEFINE_PUBLIC_CALLS(opencl)

static bool check(const char *call, cl_int result)
{
    return result == CL_SUCCESS || run_fail("%s failed with the OpenCL error %d", call, result);
}

#define CHECKED(call, ...) check(#call, call(__VA_ARGS__))

/* A device that takes SPIR-V comes before one that does not say so, and then a GPU. */
static int merit(cl_device_id id)
{
    size_t length = 0;
    cl_device_type type = 0;
    const bool takes_spirv =
        clGetDeviceInfo(id, CL_DEVICE_IL_VERSION, 0, NULL, &length) == CL_SUCCESS && length > 1;
    const bool is_gpu =
        clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL) == CL_SUCCESS &&
        (type & CL_DEVICE_TYPE_GPU);
    return 2 * takes_spirv + is_gpu;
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
            if (!device.id || merit(ids[k]) > merit(device.id))
                device.id = ids[k];
    }
    return device.id || run_fail("there is no OpenCL device");
}

bool device_open(void)
{
    cl_int result = CL_SUCCESS;
    if (!choose_device())
        return false;
    device.context = clCreateContext(NULL, 1, &device.id, NULL, NULL, &result);
    if (!check("clCreateContext", result))
        return false;
    device.queue = clCreateCommandQueueWithProperties(device.context, device.id, NULL, &result);
    return check("clCreateCommandQueueWithProperties", result);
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

static bool fail_with_log(cl_program program, cl_int result, int pointer_bits)
{
    size_t length = 0;
    char *log = NULL;
    if (program && clGetProgramBuildInfo(program, device.id, CL_PROGRAM_BUILD_LOG, 0, NULL,
                                         &length) == CL_SUCCESS)
        log = calloc(length + 1, 1);
    const bool has_log = log && clGetProgramBuildInfo(program, device.id, CL_PROGRAM_BUILD_LOG,
                                                      length, log, NULL) == CL_SUCCESS;
    run_fail("the device refuses SPIR-V with %d-bit pointers, with the OpenCL error %d. %s",
             pointer_bits, result, has_log ? log : "");
    free(log);
    return false;
}

bool device_compile(const struct loom_run_module *module, struct compiled **compiled)
{
    struct compiled *made = *compiled =
        run_allocate(1, sizeof *made + module->n_entry_points * sizeof *made->entry_points);
    if (!made)
        return false;
    made->n_entry_points = module->n_entry_points;
    made->has_narrow_pointers = has_narrow_pointers(module);
    cl_int result = CL_SUCCESS;
    made->program = clCreateProgramWithIL(device.context, module->words,
                                          module->n_words * sizeof *module->words, &result);
    if (result == CL_SUCCESS)
        result = clBuildProgram(made->program, 1, &device.id, "", NULL, NULL);
    return result == CL_SUCCESS ||
           fail_with_log(made->program, result, made->has_narrow_pointers ? 32 : 64);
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

bool device_allocate(const struct call *call, struct section *section)
{
    if (call->compiled->has_narrow_pointers && section->bytes > INT32_MAX)
        return run_fail("a section of %zu bytes is too large for 32-bit pointers", section->bytes);
    section->buffer = run_allocate(1, sizeof *section->buffer);
    if (!section->buffer)
        return false;
    cl_int result = CL_SUCCESS;
    section->buffer->memory = clCreateBuffer(device.context, CL_MEM_READ_WRITE,
                                             section->bytes ? section->bytes : 1, NULL, &result);
    if (check("clCreateBuffer", result))
        section->staging = run_allocate(section->bytes, 1);
    return section->staging != NULL;
}

void device_free_section(struct section *section)
{
    /* The results are back by now, so a failure here is not one of the call. */
    if (section->buffer->memory)
        (void)clReleaseMemObject(section->buffer->memory);
    free(section->buffer);
    free(section->staging);
}

bool device_start(const struct call *call)
{
    (void)call;
    return true;
}

bool device_copy(const struct section *section, bool is_inward)
{
    cl_mem memory = section->buffer->memory;
    return is_inward ? CHECKED(clEnqueueWriteBuffer, device.queue, memory, CL_TRUE, 0,
                               section->bytes, section->staging, 0, NULL, NULL)
                     : CHECKED(clEnqueueReadBuffer, device.queue, memory, CL_TRUE, 0,
                               section->bytes, section->staging, 0, NULL, NULL);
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
