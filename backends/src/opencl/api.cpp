#include "opencl/api.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <octad/error.hpp>

namespace octad::detail {
namespace {

bool calls_take_turns = false;

bool has_oclgrind(const OpenClApi& api) {
  const auto platforms = list_opencl<cl_platform_id>(api.clGetPlatformIDs);
  return std::ranges::any_of(platforms, [&](cl_platform_id platform) {
    return query_opencl<std::string>(api.clGetPlatformInfo, platform, cl_platform_info{CL_PLATFORM_NAME}) == "Oclgrind";
  });
}

OpenClApi load_api() {
  // Symbols that the process already has come first, so that a preloaded checker or profiler sees the calls.
  void* library = RTLD_DEFAULT;
  if (dlsym(library, "clGetPlatformIDs") == nullptr) {
    library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) throw Error("there is no OpenCL platform, since libOpenCL.so.1 is not installed");
  }
  const auto find = [library]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    if (function == nullptr) throw Error(std::string("the OpenCL library lacks ") + name + ", of version 1.2");
  };
  OpenClApi api{};
#define OCTAD_FIND(name) find(api.name.function, #name);
  OCTAD_OPENCL_FUNCTIONS(OCTAD_FIND)
#undef OCTAD_FIND
  calls_take_turns = has_oclgrind(api);
  return api;
}

std::string meaning_of(cl_int result) {
  switch (result) {
    case CL_DEVICE_NOT_AVAILABLE: return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE: return "the device has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "the device is out of memory";
    case CL_OUT_OF_RESOURCES: return "the device is out of resources";
    case CL_OUT_OF_HOST_MEMORY: return "the host is out of memory";
    case CL_INVALID_BINARY: return "it is no binary for this device";
    default: return "error " + std::to_string(result);
  }
}

}  // namespace

std::unique_lock<std::mutex> take_opencl_turn() {
  static std::mutex turn;
  return calls_take_turns ? std::unique_lock(turn) : std::unique_lock<std::mutex>();
}

OpenClApi& opencl() {
  static OpenClApi api = load_api();
  return api;
}

void check_opencl(cl_int result, const char* action) {
  if (result != CL_SUCCESS) throw Error(std::string("OpenCL cannot ") + action + ": " + meaning_of(result));
}

}  // namespace octad::detail
