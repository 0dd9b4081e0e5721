/* Oclgrind takes LLVM's bitcode and no SPIR-V, so this goes in front of its own function. */
#define CL_TARGET_OPENCL_VERSION 210
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BYTES = 1 << 22 };

/* Claims a version of OpenCL that takes SPIR-V. */
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    static const char claim[] = "OpenCL 2.1 SPIR-V_1.0";
    if (param_name != CL_DEVICE_VERSION && param_name != CL_DEVICE_IL_VERSION)
        return ((__typeof__(clGetDeviceInfo) *)dlsym(RTLD_NEXT, "clGetDeviceInfo"))(
            device, param_name, param_value_size, param_value, param_value_size_ret);
    if (param_value)
        memcpy(param_value, claim, sizeof claim);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof claim;
    return CL_SUCCESS;
}

/* Works in the current folder. */
cl_program clCreateProgramWithIL(cl_context context, const void *il, size_t length,
                                 cl_int *errcode_ret)
{
    static unsigned char bitcode[MAX_BYTES];
    const unsigned char *binary = bitcode;
    cl_device_id device = NULL;
    FILE *file = fopen("module.spv", "wb");
    if (!file || fwrite(il, length, 1, file) != 1 || fclose(file) != 0 ||
        system("llvm-spirv-14 -r module.spv -o module.bc") != 0)
        abort();
    file = fopen("module.bc", "rb");
    const size_t size = file ? fread(bitcode, 1, sizeof bitcode, file) : 0;
    if (!file || fclose(file) != 0 ||
        clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL) != CL_SUCCESS)
        abort();
    return clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, errcode_ret);
}
