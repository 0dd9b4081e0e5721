/*
 * The device of polyloom-vulkan. Commands collect in a batch, each with a barrier behind it, and
 * their inputs in its half of one uniform buffer. The host fills one batch while the other runs.
 */
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <vulkan/vulkan.h>

#include "run.h"

enum {
    MAX_CHOICES = 32,
    INPUT_BYTES = 8,
    BLOCK_BYTES = 16384,   /* the most inputs of a dispatch */
    BLOCK_ALIGNMENT = 256, /* suits every device */
    MAX_BATCH = 256,
    BATCH_BYTES = MAX_BATCH * BLOCK_ALIGNMENT + BLOCK_BYTES,
    /* A watchdog takes a long submission for a hang, so batches grow only while they are brief. */
    BRIEF_NANOSECONDS = 10000000,
    SHARED_BYTES = 32768 /* the most that a module may use */
};

#define HOST_MEMORY (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)
#define COPY_USAGE (VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT)
#define STAGES (VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT)

struct allocation {
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *mapped;
};

struct buffer {
    struct allocation local, staging;
    VkDeviceAddress address;
};

struct compiled {
    VkShaderModule shader;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    bool has_addresses;
    uint32_t n_bound; /* the sections that have descriptors */
    size_t n_pipelines;
    VkPipeline pipelines[]; /* each is made at its first dispatch */
};

struct batch {
    VkCommandBuffer commands;
    VkFence fence;
    bool is_pending;
};

static struct device {
    VkInstance instance;
    uint32_t api_version, family;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceFeatures features;
    bool has_addresses;
    VkDevice logical;
    VkQueue queue;
    VkCommandPool pool;
    VkDeviceSize largest_buffer;
    struct batch batches[2];
    uint32_t turn; /* the batch that is being filled */
    bool is_recording;
    struct allocation ring;
    uint32_t ring_used, n_dispatches, most_dispatches;
    struct timespec submitted;
} device;

DEFINE_PUBLIC_CALLS(vulkan)

static bool check(const char *call, VkResult result)
{
    const char *cause = result == VK_ERROR_INCOMPATIBLE_DRIVER    ? ": there is no driver"
                        : result == VK_ERROR_OUT_OF_DEVICE_MEMORY ? ": the device is out of memory"
                        : result == VK_ERROR_DEVICE_LOST          ? ": the device is lost"
                                                                  : "";
    return result >= VK_SUCCESS ||
           run_fail("%s failed with the Vulkan error %d%s", call, (int)result, cause);
}

#define CHECKED(call, ...) check(#call, call(__VA_ARGS__))

/* Takes the device if it can compute, and is the first such or has more merit. */
static void consider(VkPhysicalDevice physical, int *best)
{
    VkQueueFamilyProperties families[MAX_CHOICES];
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceFeatures features;
    uint32_t n = MAX_CHOICES;
    uint32_t family = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &n, families);
    vkGetPhysicalDeviceProperties(physical, &properties);
    while (family < n && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        family++;
    vkGetPhysicalDeviceFeatures(physical, &features);
    const int merit = 4 * (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) +
                      2 * (features.shaderFloat64 != VK_FALSE) +
                      (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU);
    if (family == n || merit <= *best)
        return;
    *best = merit;
    device.physical = physical;
    device.properties = properties;
    device.family = family;
}

static VkResult list_extensions(VkPhysicalDevice physical, uint32_t *n, VkExtensionProperties *all)
{
    return physical ? vkEnumerateDeviceExtensionProperties(physical, NULL, n, all)
                    : vkEnumerateInstanceExtensionProperties(NULL, n, all);
}

/* Of the device, or without one, of the instance. */
static bool has_extension(VkPhysicalDevice physical, const char *name)
{
    uint32_t n = 0;
    bool found = false;
    VkExtensionProperties *all =
        list_extensions(physical, &n, NULL) == VK_SUCCESS && n ? calloc(n, sizeof *all) : NULL;
    if (all && list_extensions(physical, &n, all) >= VK_SUCCESS)
        for (uint32_t i = 0; i < n; i++)
            found |= strcmp(all[i].extensionName, name) == 0;
    free(all);
    return found;
}

static bool choose_device(void)
{
    if (!CHECKED(vkEnumerateInstanceVersion, &device.api_version))
        return false;
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .pEngineName = "polyloom",
                                           .apiVersion = device.api_version};
    /* Without this, the loader hides drivers such as MoltenVK. Old headers lack its flag, 1. */
    const char *const portability = "VK_KHR_portability_enumeration";
    const uint32_t is_portable = has_extension(VK_NULL_HANDLE, portability);
    const VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .flags = is_portable,
                                       .pApplicationInfo = &application,
                                       .enabledExtensionCount = is_portable,
                                       .ppEnabledExtensionNames = &portability};
    VkPhysicalDevice choices[MAX_CHOICES];
    uint32_t n = MAX_CHOICES;
    VkInstance instance = VK_NULL_HANDLE;
    if (!CHECKED(vkCreateInstance, &info, NULL, &instance))
        return false;
    device.instance = instance;
    if (!CHECKED(vkEnumeratePhysicalDevices, instance, &n, choices))
        return false;
    int best = -1;
    for (uint32_t i = 0; i < n; i++)
        consider(choices[i], &best);
    if (device.properties.apiVersion < device.api_version)
        device.api_version = device.properties.apiVersion;
    return best >= 0 || run_fail("there is no Vulkan device that can compute");
}

/* With each feature that a module may need, if the device has it. */
static bool make_logical_device(void)
{
    VkPhysicalDeviceBufferDeviceAddressFeatures addresses = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES};
    VkPhysicalDeviceFeatures2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                     .pNext = &addresses};
    if (device.api_version >= VK_API_VERSION_1_2)
        vkGetPhysicalDeviceFeatures2(device.physical, &all);
    else
        vkGetPhysicalDeviceFeatures(device.physical, &all.features);
    device.features.shaderInt64 = all.features.shaderInt64;
    device.features.shaderFloat64 = all.features.shaderFloat64;
    device.has_addresses = addresses.bufferDeviceAddress;
    addresses.bufferDeviceAddressCaptureReplay = VK_FALSE;
    addresses.bufferDeviceAddressMultiDevice = VK_FALSE;

    const char *const subset = "VK_KHR_portability_subset";
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = device.family, .queueCount = 1,
                                           .pQueuePriorities = &(const float){1}};
    const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = device.has_addresses ? &addresses : NULL,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue,
                                     .enabledExtensionCount =
                                         has_extension(device.physical, subset),
                                     .ppEnabledExtensionNames = &subset,
                                     .pEnabledFeatures = &device.features};
    VkDevice logical = VK_NULL_HANDLE;
    if (!CHECKED(vkCreateDevice, device.physical, &info, NULL, &logical))
        return false;
    device.logical = logical;
    vkGetDeviceQueue(logical, device.family, 0, &device.queue);
    return true;
}

static void find_largest_buffer(void)
{
    VkPhysicalDeviceMaintenance3Properties third = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES,
        .maxMemoryAllocationSize = UINT64_MAX};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &third};
    if (device.api_version >= VK_API_VERSION_1_1)
        vkGetPhysicalDeviceProperties2(device.physical, &all);
    device.largest_buffer = third.maxMemoryAllocationSize;
#ifdef VK_VERSION_1_3
    VkPhysicalDeviceMaintenance4Properties fourth = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES, .maxBufferSize = UINT64_MAX};
    all.pNext = &fourth;
    if (device.api_version >= VK_API_VERSION_1_3)
        vkGetPhysicalDeviceProperties2(device.physical, &all);
    if (fourth.maxBufferSize < device.largest_buffer)
        device.largest_buffer = fourth.maxBufferSize;
#endif
}

/* The number of types if there is none. */
static uint32_t memory_type(const VkPhysicalDeviceMemoryProperties *memory, uint32_t allowed,
                            VkMemoryPropertyFlags wanted)
{
    uint32_t type = 0;
    while (type < memory->memoryTypeCount &&
           (!(allowed >> type & 1) || (wanted & ~memory->memoryTypes[type].propertyFlags)))
        type++;
    return type;
}

static bool allocate(struct allocation *made, size_t bytes, VkBufferUsageFlags usage,
                     VkMemoryPropertyFlags wanted)
{
    const VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes,
                                       .usage = usage};
    if (!CHECKED(vkCreateBuffer, device.logical, &buffer, NULL, &made->buffer))
        return false;
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetBufferMemoryRequirements(device.logical, made->buffer, &needs);
    vkGetPhysicalDeviceMemoryProperties(device.physical, &memory);
    /* The host reads staging memory, which is many times slower unless it is cached. */
    const VkMemoryPropertyFlags cached =
        usage == COPY_USAGE ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : 0;
    uint32_t type = memory_type(&memory, needs.memoryTypeBits, wanted | cached);
    if (type == memory.memoryTypeCount)
        type = memory_type(&memory, needs.memoryTypeBits, wanted);
    if (type == memory.memoryTypeCount ||
        needs.size > memory.memoryHeaps[memory.memoryTypes[type].heapIndex].size)
        return run_fail("the device has no memory for a buffer of %zu bytes", bytes);
    const VkMemoryAllocateFlagsInfo addressed = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                                 .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo info = {
        VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT ? &addressed : NULL, needs.size, type};
    return CHECKED(vkAllocateMemory, device.logical, &info, NULL, &made->memory) &&
           CHECKED(vkBindBufferMemory, device.logical, made->buffer, made->memory, 0) &&
           (wanted != HOST_MEMORY ||
            CHECKED(vkMapMemory, device.logical, made->memory, 0, VK_WHOLE_SIZE, 0, &made->mapped));
}

static void free_allocation(const struct allocation *allocation)
{
    vkDestroyBuffer(device.logical, allocation->buffer, NULL);
    vkFreeMemory(device.logical, allocation->memory, NULL);
}

bool device_suits(bool has_source)
{
    (void)has_source;
    return true;
}

const char *device_name(void)
{
    return device.properties.deviceName;
}

bool device_open(bool has_source)
{
    (void)has_source;
    if (!choose_device() || !make_logical_device())
        return false;
    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          .queueFamilyIndex = device.family};
    if (!CHECKED(vkCreateCommandPool, device.logical, &pool, NULL, &device.pool))
        return false;
    const VkCommandBufferAllocateInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                .commandPool = device.pool,
                                                .commandBufferCount = 1};
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    for (size_t i = 0; i < 2; i++)
        if (!CHECKED(vkAllocateCommandBuffers, device.logical, &buffer,
                     &device.batches[i].commands) ||
            !CHECKED(vkCreateFence, device.logical, &fence, NULL, &device.batches[i].fence))
            return false;
    find_largest_buffer();
    return allocate(&device.ring, (size_t)2 * BATCH_BYTES, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT,
                    HOST_MEMORY);
}

void device_close(void)
{
    if (device.logical) {
        free_allocation(&device.ring);
        for (size_t i = 0; i < 2; i++)
            vkDestroyFence(device.logical, device.batches[i].fence, NULL);
        vkDestroyCommandPool(device.logical, device.pool, NULL);
        vkDestroyDevice(device.logical, NULL);
    }
    if (device.instance)
        vkDestroyInstance(device.instance, NULL);
    device = (struct device){0};
}

static bool lacks(const char *what)
{
    return run_fail("the module needs %s, which %s lacks", what, device.properties.deviceName);
}

static bool check_needs(const struct loom_run_module *module, struct compiled *compiled)
{
    if (module->api_version > (int)(10 * VK_API_VERSION_MAJOR(device.api_version) +
                                    VK_API_VERSION_MINOR(device.api_version)))
        return lacks("a later version of Vulkan");
    uint32_t opcode = 0;
    size_t position = 0;
    for (const uint32_t *capability = NULL;
         (capability = run_next_instruction(module, &position, &opcode)) &&
         opcode == SpvOpCapability;) {
        if (*capability == SpvCapabilityInt64 && !device.features.shaderInt64)
            return lacks("shaderInt64");
        if (*capability == SpvCapabilityFloat64 && !device.features.shaderFloat64)
            return lacks("shaderFloat64");
        compiled->has_addresses |= *capability == SpvCapabilityPhysicalStorageBufferAddresses;
    }
    for (const uint32_t *operands = NULL;
         (operands = run_next_instruction(module, &position, &opcode)) && opcode != SpvOpFunction;)
        if (opcode == SpvOpVariable && operands[2] == SpvStorageClassWorkgroup &&
            device.properties.limits.maxComputeSharedMemorySize < SHARED_BYTES)
            return lacks("32 KiB of shared memory");
    if (compiled->has_addresses && !device.has_addresses)
        return lacks("bufferDeviceAddress");
    compiled->n_bound = compiled->has_addresses ? 0 : module->n_sections;
    return compiled->n_bound <= device.properties.limits.maxPerStageDescriptorStorageBuffers ||
           lacks("more storage buffers");
}

static VkDescriptorType binding_type(uint32_t binding)
{
    return binding ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
}

static bool make_layouts(struct compiled *compiled)
{
    const uint32_t n = 1 + compiled->n_bound;
    VkDescriptorSetLayoutBinding *bindings = run_allocate(n, sizeof *bindings);
    if (!bindings)
        return false;
    for (uint32_t i = 0; i < n; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, binding_type(i), 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    const VkDescriptorSetLayoutCreateInfo set = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = n,
        .pBindings = bindings};
    const VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .setLayoutCount = 1,
                                               .pSetLayouts = &compiled->set_layout};
    const bool done =
        CHECKED(vkCreateDescriptorSetLayout, device.logical, &set, NULL, &compiled->set_layout) &&
        CHECKED(vkCreatePipelineLayout, device.logical, &layout, NULL, &compiled->layout);
    free(bindings);
    return done;
}

static bool make_set(struct compiled *compiled)
{
    const VkDescriptorPoolSize sizes[] = {{binding_type(0), 1},
                                          {binding_type(1), compiled->n_bound}};
    const VkDescriptorPoolCreateInfo pool = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
        .poolSizeCount = compiled->n_bound ? 2 : 1, .pPoolSizes = sizes};
    if (!CHECKED(vkCreateDescriptorPool, device.logical, &pool, NULL, &compiled->pool))
        return false;
    const VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                             compiled->pool, 1, &compiled->set_layout};
    return CHECKED(vkAllocateDescriptorSets, device.logical, &set, &compiled->set);
}

bool device_compile(const struct loom_run_module *module, const char *const *source,
                    struct compiled **compiled)
{
    (void)source;
    struct compiled *made = *compiled =
        run_allocate(1, sizeof *made + module->n_entry_points * sizeof *made->pipelines);
    if (!made)
        return false;
    made->n_pipelines = module->n_entry_points;
    const VkShaderModuleCreateInfo shader = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                             .codeSize = module->n_words * sizeof *module->words,
                                             .pCode = module->words};
    return check_needs(module, made) &&
           CHECKED(vkCreateShaderModule, device.logical, &shader, NULL, &made->shader) &&
           make_layouts(made) && make_set(made);
}

void device_free_compiled(struct compiled *compiled)
{
    for (size_t i = 0; i < compiled->n_pipelines; i++)
        vkDestroyPipeline(device.logical, compiled->pipelines[i], NULL);
    vkDestroyDescriptorPool(device.logical, compiled->pool, NULL);
    vkDestroyPipelineLayout(device.logical, compiled->layout, NULL);
    vkDestroyDescriptorSetLayout(device.logical, compiled->set_layout, NULL);
    vkDestroyShaderModule(device.logical, compiled->shader, NULL);
    free(compiled);
}

/* Even with addresses, offsets past 32 bits need a feature that few devices have. */
bool device_can_address(const struct compiled *compiled, size_t bytes)
{
    VkDeviceSize most =
        compiled->has_addresses ? UINT32_MAX : device.properties.limits.maxStorageBufferRange;
    most =
        (most < device.largest_buffer ? most : device.largest_buffer) / INPUT_BYTES * INPUT_BYTES;
    return bytes <= most ||
           run_fail("a section has %zu bytes, but a storage buffer of %s has at most %zu", bytes,
                    device.properties.deviceName, (size_t)most);
}

bool device_allocate(struct section *section)
{
    const bool has_addresses = device.has_addresses;
    const VkBufferUsageFlags usage = has_addresses ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0;
    struct buffer *buffer = section->buffer = run_allocate(1, sizeof *buffer);
    if (!buffer ||
        !allocate(&buffer->local, section->capacity,
                  usage | COPY_USAGE | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                  VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) ||
        !allocate(&buffer->staging, section->capacity, COPY_USAGE, HOST_MEMORY))
        return false;
    section->staging = buffer->staging.mapped;
    const VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                            .buffer = buffer->local.buffer};
    if (has_addresses)
        buffer->address = vkGetBufferDeviceAddress(device.logical, &info);
    return true;
}

void device_free_section(struct section *section)
{
    free_allocation(&section->buffer->local);
    free_allocation(&section->buffer->staging);
    free(section->buffer);
}

bool device_start(const struct call *call)
{
    device.most_dispatches = 1;
    for (uint32_t i = 0; i <= call->compiled->n_bound; i++) {
        /* The next word, since small elements are reached through the words that hold them. */
        const size_t bytes = i ? call->sections[i - 1].bytes : BLOCK_BYTES;
        const VkDescriptorBufferInfo buffer = {i ? call->sections[i - 1].buffer->local.buffer
                                                 : device.ring.buffer,
                                               0, bytes ? (bytes + 3) / 4 * 4 : INPUT_BYTES};
        const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                            .dstSet = call->compiled->set,
                                            .dstBinding = i,
                                            .descriptorCount = 1,
                                            .descriptorType = binding_type(i),
                                            .pBufferInfo = &buffer};
        vkUpdateDescriptorSets(device.logical, 1, &write, 0, NULL);
    }
    return true;
}

static VkCommandBuffer commands(void)
{
    return device.batches[device.turn].commands;
}

static bool wait_for(struct batch *batch)
{
    const bool was_pending = batch->is_pending;
    batch->is_pending = false;
    return !was_pending ||
           (CHECKED(vkWaitForFences, device.logical, 1, &batch->fence, VK_TRUE, UINT64_MAX) &&
            CHECKED(vkResetFences, device.logical, 1, &batch->fence));
}

/* Sends off the batch, and waits until the other one is free. */
static bool submit(void)
{
    struct batch *batch = &device.batches[device.turn];
    const VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                               .pCommandBuffers = &batch->commands};
    const bool was_recording = device.is_recording;
    device.is_recording = false;
    device.ring_used = device.n_dispatches = 0;
    device.turn ^= 1;
    batch->is_pending = was_recording && CHECKED(vkEndCommandBuffer, batch->commands) &&
                        CHECKED(vkQueueSubmit, device.queue, 1, &info, batch->fence);
    return wait_for(&device.batches[device.turn]) && batch->is_pending == was_recording;
}

/* The time from one submission to the next is that of the batch before. */
static bool submit_dispatches(void)
{
    const struct timespec former = device.submitted;
    if (!submit())
        return false;
    clock_gettime(CLOCK_MONOTONIC, &device.submitted);
    const double passed = 1e9 * (double)(device.submitted.tv_sec - former.tv_sec) +
                          (double)(device.submitted.tv_nsec - former.tv_nsec);
    if (passed > 4 * BRIEF_NANOSECONDS)
        device.most_dispatches = 1;
    else if (passed < BRIEF_NANOSECONDS && device.most_dispatches < MAX_BATCH)
        device.most_dispatches *= 2;
    return true;
}

static bool record(void)
{
    const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    device.is_recording = device.is_recording || CHECKED(vkBeginCommandBuffer, commands(), &info);
    return device.is_recording;
}

static void record_barrier(void)
{
    const VkAccessFlags writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, writes,
                                     writes | VK_ACCESS_SHADER_READ_BIT |
                                         VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands(), STAGES, STAGES | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                         NULL, 0, NULL);
}

bool device_copy(const struct section *section, size_t start, size_t bytes, bool is_inward)
{
    VkBuffer local = section->buffer->local.buffer;
    VkBuffer staging = section->buffer->staging.buffer;
    if (!record())
        return false;
    vkCmdCopyBuffer(commands(), is_inward ? staging : local, is_inward ? local : staging, 1,
                    &(const VkBufferCopy){start, start, bytes});
    record_barrier();
    return !is_inward || submit();
}

static bool make_pipeline(struct compiled *compiled, uint32_t number)
{
    char name[32];
    snprintf(name, sizeof name, "dispatch_%u", number);
    const VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = compiled->shader, .pName = name},
        .layout = compiled->layout};
    return CHECKED(vkCreateComputePipelines, device.logical, VK_NULL_HANDLE, 1, &info, NULL,
                   &compiled->pipelines[number]);
}

static bool check_group(const uint32_t size[AXES])
{
    const VkPhysicalDeviceLimits *limits = &device.properties.limits;
    bool fits = size[0] * size[1] * size[2] <= limits->maxComputeWorkGroupInvocations;
    for (size_t axis = 0; axis < AXES; axis++)
        fits &= size[axis] <= limits->maxComputeWorkGroupSize[axis];
    return fits || lacks("larger groups");
}

bool device_dispatch(const struct call *call, const struct loom_run_dispatch *dispatch,
                     const uint32_t groups[AXES])
{
    struct compiled *compiled = call->compiled;
    const VkPipeline *pipeline = &compiled->pipelines[dispatch->entry_point];
    if ((!*pipeline &&
         (!check_group(dispatch->group_size) || !make_pipeline(compiled, dispatch->entry_point))) ||
        !record())
        return false;
    const uint32_t block = device.turn * BATCH_BYTES + device.ring_used;
    for (size_t i = 0; i < dispatch->n_inputs; i++) {
        const struct loom_run_input *input = &dispatch->inputs[i];
        char *slot = (char *)device.ring.mapped + block + i * INPUT_BYTES;
        if (input->bytes)
            memcpy(slot, &input->value, input->bytes);
        else
            memcpy(slot, &call->sections[input->value.i].buffer->address, sizeof(VkDeviceAddress));
    }
    vkCmdBindPipeline(commands(), VK_PIPELINE_BIND_POINT_COMPUTE, *pipeline);
    vkCmdBindDescriptorSets(commands(), VK_PIPELINE_BIND_POINT_COMPUTE, compiled->layout, 0, 1,
                            &compiled->set, 1, &block);
    vkCmdDispatch(commands(), groups[0], groups[1], groups[2]);
    record_barrier();
    device.ring_used += (dispatch->n_inputs * INPUT_BYTES / BLOCK_ALIGNMENT + 1) * BLOCK_ALIGNMENT;
    return (++device.n_dispatches < device.most_dispatches &&
            device.ring_used + BLOCK_BYTES <= BATCH_BYTES) ||
           submit_dispatches();
}

bool device_finish(void)
{
    const bool is_sent = submit();
    return wait_for(&device.batches[device.turn ^ 1]) && is_sent;
}
