/* Oclgrind takes LLVM's bitcode and no SPIR-V, so this goes in front of its own function. */
#define CL_TARGET_OPENCL_VERSION 210
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_BYTES = 1 << 22 };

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
