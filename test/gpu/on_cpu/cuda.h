// A little of CUDA on one CPU thread. Each GPU thread is a fiber that runs until its next barrier,
// so a missing barrier gives wrong results. Threads that stop at different barriers abort the run.
// An asynchronous copy takes place only when its stream is waited for.
// ON_CPU_FAIL=N makes the Nth call of the API fail.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <math.h>
#include <ucontext.h>
#include <vector>

#define __global__
#define __device__
#define __host__
#define __shared__ static
#define __launch_bounds__(...)
#define __syncthreads() on_cpu::barrier_at(__LINE__)
using std::max, std::min;

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z)
    {
    }
};
inline dim3 gridDim, blockDim, blockIdx, threadIdx;

enum cudaError_t { cudaSuccess, cudaErrorMemoryAllocation, cudaErrorUnknown };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDefault };
enum { cudaStreamNonBlocking = 1 };
typedef std::vector<std::function<void()>> *cudaStream_t;

namespace on_cpu
{
inline std::atomic<long> calls;
inline thread_local cudaError_t launch_error;
// A benchmark sets these to watch what the threads do.
inline void (*allocated)(void *memory, size_t bytes), (*group_ends)();
inline bool is_in_kernel;

inline bool fails()
{
    static const char *const number = getenv("ON_CPU_FAIL");
    return ++calls == (number ? atol(number) : 0);
}

inline cudaError_t unless_failing(const std::function<void()> &effect)
{
    return fails() ? cudaErrorUnknown : (effect(), cudaSuccess);
}

[[noreturn]] inline void stop(const char *cause)
{
    fprintf(stderr, "%s\n", cause);
    abort();
}

inline ucontext_t scheduler, *running;
inline int stopped_at; // the line of a barrier, or 0 at the end
inline std::function<void()> body;

inline void barrier_at(int line)
{
    if (!running)
        stop("threads stop at different barriers");
    stopped_at = line;
    swapcontext(running, &scheduler);
}

inline void run_group()
{
    const size_t n = blockDim.x * blockDim.y * blockDim.z, stack = 64 << 10;
    static char *const stacks = (char *)malloc(1024 * stack);
    static ucontext_t fibers[1024];
    for (int round = 0, first = 1; first != 0; round++)
        for (size_t t = 0; t < n; t++) {
            threadIdx =
                dim3(t % blockDim.x, t / blockDim.x % blockDim.y, t / blockDim.x / blockDim.y);
            // If the first thread meets no barrier, the others need no fiber.
            running = round == 0 && t > 0 && first == 0 ? nullptr : &fibers[t];
            if (!running) {
                body();
                continue;
            }
            if (round == 0) {
                getcontext(running);
                running->uc_stack = {stacks + t * stack, 0, stack};
                makecontext(
                    running, [] { body(), barrier_at(0); }, 0);
            }
            swapcontext(&scheduler, running);
            first = t == 0 ? stopped_at : first;
            if (stopped_at != first)
                stop("threads stop at different barriers");
        }
}

inline void launch(std::function<void()> kernel, dim3 grid, dim3 block)
{
    if (!grid.x || !grid.y || !grid.z || grid.y > 65535 || grid.z > 65535 || block.z > 64 ||
        block.x * block.y * block.z > 1024)
        stop("the launch is beyond the limits of a device");
    if (fails()) {
        launch_error = cudaErrorUnknown;
        return;
    }
    gridDim = grid, blockDim = block, body = kernel;
    // Backwards, so that code which relies on the order of the groups goes wrong.
    for (size_t b = (size_t)grid.x * grid.y * grid.z; b-- > 0;) {
        blockIdx = dim3(b % grid.x, b / grid.x % grid.y, b / grid.x / grid.y);
        is_in_kernel = true;
        run_group();
        is_in_kernel = false;
        if (group_ends)
            group_ends();
    }
}
} // namespace on_cpu

template <class T> inline cudaError_t cudaMalloc(T **pointer, size_t bytes)
{
    return on_cpu::unless_failing([&] {
        *pointer = (T *)memset(aligned_alloc(256, (bytes + 255) / 256 * 256), 0xff, bytes);
        if (on_cpu::allocated)
            on_cpu::allocated(*pointer, bytes);
    });
}
inline cudaError_t cudaMallocHost(void **pointer, size_t bytes)
{
    return on_cpu::unless_failing([&] { *pointer = malloc(bytes); });
}
inline cudaError_t cudaFree(void *pointer)
{
    return free(pointer), cudaSuccess;
}
inline cudaError_t cudaFreeHost(void *pointer)
{
    return cudaFree(pointer);
}
inline cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind)
{
    return memcpy(to, from, bytes), cudaSuccess;
}
inline cudaError_t cudaGetDevice(int *device)
{
    return on_cpu::unless_failing([&] { *device = 0; });
}
inline cudaError_t cudaSetDevice(int)
{
    return on_cpu::unless_failing([] {});
}
inline const char *cudaGetErrorString(cudaError_t)
{
    return "as the test asks";
}
inline cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    return delete stream, cudaSuccess;
}

inline cudaError_t cudaGetLastError()
{
    const cudaError_t last = on_cpu::launch_error;
    return on_cpu::launch_error = cudaSuccess, last;
}

inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned)
{
    return on_cpu::unless_failing([&] { *stream = new std::vector<std::function<void()>>; });
}

inline cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind,
                                   cudaStream_t stream)
{
    return on_cpu::unless_failing([&] { stream->push_back([=] { memcpy(to, from, bytes); }); });
}

inline cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return on_cpu::unless_failing([&] {
        for (size_t i = 0; stream && i < stream->size(); i++)
            (*stream)[i]();
        if (stream)
            stream->clear();
    });
}
