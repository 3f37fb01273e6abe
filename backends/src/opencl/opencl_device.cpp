#include "opencl/opencl_device.hpp"

#include <octad/error.hpp>

#include "jit/dialect.hpp"
#include "opencl/queue.hpp"

namespace octad::detail {
namespace {

std::vector<std::unique_ptr<Device>> find_all_devices() {
  const auto platforms = list_opencl<cl_platform_id>(opencl().clGetPlatformIDs);
  std::string why_none = platforms.empty() ? "there is no OpenCL platform" : "no OpenCL platform has a device";
  std::vector<std::unique_ptr<Device>> devices;
  for (cl_platform_id platform : platforms) {
    for (cl_device_id id :
         list_opencl<cl_device_id>(opencl().clGetDeviceIDs, platform, cl_device_type{CL_DEVICE_TYPE_ALL})) {
      try {
        auto device = std::make_unique<OpenClDevice>(id);
        if (!device->limits().why_unusable.empty()) throw Error(device->name() + ' ' + device->limits().why_unusable);
        devices.push_back(std::move(device));
      } catch (const Error& error) {
        why_none = error.what();
      }
    }
  }
  if (devices.empty()) throw Error(why_none);
  return devices;
}

bool is_lack_of_memory(cl_int result) {
  return result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_RESOURCES || result == CL_OUT_OF_HOST_MEMORY;
}

}  // namespace

bool link_opencl() {  // Declared in <octad/opencl.hpp>.
  find_opencl_devices = find_all_devices;
  return true;
}

// Pinned memory is a mapped buffer on the host, since drivers pin such a buffer and copy straight from its mapping.
std::byte* OpenClDevice::allocate(Space space, std::size_t bytes) {
  const bool pinned = space == Space::pinned;
  if (bytes > limits_.buffer_bytes || (!pinned && bytes > free_bytes())) return nullptr;
  cl_int result = CL_SUCCESS;
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (pinned ? CL_MEM_ALLOC_HOST_PTR : 0);
  OpenClOwned<cl_mem> buffer(opencl().clCreateBuffer(context(), flags, bytes, nullptr, &result));
  void* address = buffer.get();
  if (pinned && result == CL_SUCCESS) {
    if (!mapping_queue_) mapping_queue_ = open_queue();
    address = opencl().clEnqueueMapBuffer(mapping_queue_.get(), buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                          bytes, 0, nullptr, nullptr, &result);
  }
  if (is_lack_of_memory(result)) return nullptr;
  check_opencl(result, "allocate memory");
  const auto made =
      allocations_.emplace(static_cast<std::byte*>(address), Allocation{std::move(buffer), pinned ? 0 : bytes}).first;
  allocated_ += made->second.device_bytes;
  return made->first;
}

void OpenClDevice::free(Space space, std::byte* memory) noexcept {
  const auto allocation = allocations_.extract(memory);
  allocated_ -= allocation.mapped().device_bytes;
  if (space != Space::pinned) return;
  opencl().clEnqueueUnmapMemObject(mapping_queue_.get(), allocation.mapped().buffer.get(), memory, 0, nullptr, nullptr);
  opencl().clFinish(mapping_queue_.get());
}

std::unique_ptr<DeviceQueue> OpenClDevice::make_queue() { return make_opencl_queue(*this, open_queue()); }

OpenClOwned<cl_mem> OpenClDevice::scratch_buffer(std::size_t bytes) {
  return create_opencl("allocate memory", opencl().clCreateBuffer, context(), cl_mem_flags{CL_MEM_READ_WRITE}, bytes,
                       nullptr);
}

std::shared_ptr<OpenClProgram> OpenClDevice::build(const std::string& source) {
  // Warnings are turned off, since some compilers print them and octad must print nothing.
  std::string options = "-cl-std=CL1.2 -w";
  if (limits_.rounds_float_division) options += " -cl-fp32-correctly-rounded-divide-sqrt";
  // Oclgrind cannot run the code that its own optimiser makes for a function that returns a struct.
  if (name().starts_with("Oclgrind")) options += " -cl-opt-disable";
  return std::static_pointer_cast<OpenClProgram>(jit_.build(source, options));
}

Fitted<OpenClProgram> OpenClDevice::build_for_group(unsigned most_threads, const std::string& source) {
  return build_to_fit(most_threads, [&](unsigned threads) {
    return build("#define GROUP_THREADS " + std::to_string(threads) + '\n' + source);
  });
}

std::shared_ptr<DeviceModule> OpenClDevice::build_generated(const std::string& source) {
  return build(as_opencl(source));
}

std::shared_ptr<OpenClProgram> OpenClDevice::load_precompiled(const std::filesystem::path& binary) {
  return std::static_pointer_cast<OpenClProgram>(jit_.load(binary));
}

std::shared_ptr<Module> OpenClDevice::compile(const std::string& source, const std::string& options) {
  if (!limits_.has_compiler) throw Error(name() + " has no compiler, and can only run a precompiled binary");
  const char* text = source.c_str();
  auto program = create_opencl("take a program", opencl().clCreateProgramWithSource, context(), 1U, &text, nullptr);
  return std::make_shared<OpenClProgram>(std::move(program), device_, options, "build the kernels");
}

std::shared_ptr<Module> OpenClDevice::load(std::string_view binary) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  auto program =
      create_opencl("load it", opencl().clCreateProgramWithBinary, context(), 1U, &device_, &size, &bytes, nullptr);
  return std::make_shared<OpenClProgram>(std::move(program), device_, "", "load it");
}

cl_context OpenClDevice::context() {
  const std::lock_guard lock(context_mutex_);
  if (!context_)
    context_ = create_opencl("start a device", opencl().clCreateContext, nullptr, 1U, &device_, nullptr, nullptr);
  return context_.get();
}

OpenClOwned<cl_command_queue> OpenClDevice::open_queue() {
  return create_opencl("create a queue", opencl().clCreateCommandQueue, context(), device_,
                       cl_command_queue_properties{0});
}

}  // namespace octad::detail
