/*
 * Goes in front of the Vulkan loader, and makes lavapipe look like a discrete GPU: its one memory
 * type comes first without a cache, and then with one. MOCK_LOST=N loses the device at the Nth
 * submission. At the end it prints what the runtime has done.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define REAL(function) ((PFN_##function)dlsym(RTLD_NEXT, #function))

static long n_cached, n_submissions, in_batch, longest_batch;
static bool is_lost;

void vkGetPhysicalDeviceMemoryProperties(VkPhysicalDevice physicalDevice,
                                         VkPhysicalDeviceMemoryProperties *pMemoryProperties)
{
    REAL(vkGetPhysicalDeviceMemoryProperties)(physicalDevice, pMemoryProperties);
    pMemoryProperties->memoryTypeCount = 2;
    pMemoryProperties->memoryTypes[1] = pMemoryProperties->memoryTypes[0];
    pMemoryProperties->memoryTypes[0].propertyFlags &= ~(VkFlags)VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
}

void vkGetBufferMemoryRequirements(VkDevice device, VkBuffer buffer,
                                   VkMemoryRequirements *pMemoryRequirements)
{
    REAL(vkGetBufferMemoryRequirements)(device, buffer, pMemoryRequirements);
    pMemoryRequirements->memoryTypeBits = 3;
}

VkResult vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo *pAllocateInfo,
                          const VkAllocationCallbacks *pAllocator, VkDeviceMemory *pMemory)
{
    VkMemoryAllocateInfo info = *pAllocateInfo;
    n_cached += info.memoryTypeIndex;
    info.memoryTypeIndex = 0;
    return REAL(vkAllocateMemory)(device, &info, pAllocator, pMemory);
}

void vkCmdDispatch(VkCommandBuffer commandBuffer, uint32_t groupCountX, uint32_t groupCountY,
                   uint32_t groupCountZ)
{
    longest_batch = ++in_batch > longest_batch ? in_batch : longest_batch;
    REAL(vkCmdDispatch)(commandBuffer, groupCountX, groupCountY, groupCountZ);
}

VkResult vkQueueSubmit(VkQueue queue, uint32_t submitCount, const VkSubmitInfo *pSubmits,
                       VkFence fence)
{
    const char *lost = getenv("MOCK_LOST");
    in_batch = 0;
    is_lost |= lost && ++n_submissions == strtol(lost, NULL, 10);
    return is_lost ? VK_ERROR_DEVICE_LOST
                   : REAL(vkQueueSubmit)(queue, submitCount, pSubmits, fence);
}

void vkDestroyDevice(VkDevice device, const VkAllocationCallbacks *pAllocator)
{
    is_lost = false;
    REAL(vkDestroyDevice)(device, pAllocator);
}

__attribute__((destructor)) static void report(void)
{
    printf("%ld %ld\n", n_cached, longest_batch);
}
