/*
 * Goes in front of the OpenCL loader, and makes the second of PoCL's devices look like a GPU of
 * OpenCL 1.2, which takes no SPIR-V.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define CL_TARGET_OPENCL_VERSION 210
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

static cl_int answer(const void *value, size_t size, void *param_value,
                     size_t *param_value_size_ret)
{
    if (param_value)
        memcpy(param_value, value, size);
    if (param_value_size_ret)
        *param_value_size_ret = size;
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    cl_platform_id platform = NULL;
    cl_device_id all[2] = {NULL, NULL};
    const bool is_gpu = clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS &&
                        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, all, NULL) == CL_SUCCESS &&
                        device == all[1];
    if (is_gpu && param_name == CL_DEVICE_TYPE)
        return answer(&(const cl_device_type){CL_DEVICE_TYPE_GPU}, sizeof(cl_device_type),
                      param_value, param_value_size_ret);
    if (is_gpu && (param_name == CL_DEVICE_NAME || param_name == CL_DEVICE_VERSION))
        return answer("OpenCL 1.2 GPU", sizeof "OpenCL 1.2 GPU", param_value, param_value_size_ret);
    if (is_gpu && param_name == CL_DEVICE_IL_VERSION)
        return CL_INVALID_VALUE;
    return ((__typeof__(clGetDeviceInfo) *)dlsym(RTLD_NEXT, "clGetDeviceInfo"))(
        device, param_name, param_value_size, param_value, param_value_size_ret);
}
