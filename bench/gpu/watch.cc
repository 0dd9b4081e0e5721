// Counts what kernels on the stand-in for CUDA load from device memory. GCC calls the __asan_
// functions at each access of code that is compiled with -fsanitize=kernel-address.
#include <cstdint>
#include <map>
#include <set>
#include <tuple>

namespace {
enum { WARP = 32, SECTOR_BYTES = 32 };

std::vector<std::pair<uintptr_t, size_t>> buffers;
// How often a thread has come to an instruction, and what its warp touches there each time.
std::map<std::pair<unsigned, void *>, long> visits;
std::map<std::tuple<unsigned, void *, long>, std::set<uintptr_t>> accesses;
long n_loads, n_accesses, n_sectors;

void touch(uintptr_t address, void *instruction, bool is_load)
{
    const auto holds = [&](auto buffer) { return address - buffer.first < buffer.second; };
    if (!on_cpu::is_in_kernel || std::none_of(buffers.begin(), buffers.end(), holds))
        return;
    const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    accesses[{thread / WARP, instruction, visits[{thread, instruction}]++}].insert(address / SECTOR_BYTES);
    n_loads += is_load;
}

struct Report {
    Report()
    {
        on_cpu::allocated = [](void *memory, size_t bytes) { buffers.push_back({(uintptr_t)memory, bytes}); };
        on_cpu::group_ends = [] {
            for (const auto &access : accesses)
                n_accesses++, n_sectors += access.second.size();
            accesses.clear();
            visits.clear();
        };
    }
    ~Report() { printf("%ld %ld %ld\n", n_loads, n_accesses, n_sectors); }
} report;
}

#define WATCH(bytes)                                                                               \
    extern "C" void __asan_load##bytes##_noabort(uintptr_t at) { touch(at, __builtin_return_address(0), true); } \
    extern "C" void __asan_store##bytes##_noabort(uintptr_t at) { touch(at, __builtin_return_address(0), false); }
WATCH(1) WATCH(2) WATCH(4) WATCH(8) WATCH(16)
extern "C" void __asan_loadN_noabort(uintptr_t, size_t) {}
extern "C" void __asan_storeN_noabort(uintptr_t, size_t) {}
extern "C" void __asan_handle_no_return() {}
extern "C" void __asan_before_dynamic_init(const char *) {}
extern "C" void __asan_after_dynamic_init() {}
