#include "jit/nvrtc.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <octad/error.hpp>

#include "os/process.hpp"

namespace octad::detail {
namespace {

struct NvrtcProgram;

/// The part of NVRTC that octad uses. It is declared here, so that building needs no CUDA toolkit. Each function with
/// an `int` result returns 0 for success.
struct NvrtcApi {
  NvrtcApi() {
    // The library of the toolkit that built octad comes first, since the driver is known to be new enough for it.
    for (const std::string& name : words_of(OCTAD_NVRTC_LIBRARIES ":libnvrtc.so:libnvrtc.so.13:libnvrtc.so.12", ':')) {
      if (library == nullptr) library = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
    }
    if (library == nullptr) throw Error("generated CUDA code needs libnvrtc, which is not installed");
    find(version, "nvrtcVersion");
    find(error_string, "nvrtcGetErrorString");
    find(create, "nvrtcCreateProgram");
    find(destroy, "nvrtcDestroyProgram");
    find(compile, "nvrtcCompileProgram");
    find(log.size, "nvrtcGetProgramLogSize");
    find(log.bytes, "nvrtcGetProgramLog");
    find(cubin.size, "nvrtcGetCUBINSize");
    find(cubin.bytes, "nvrtcGetCUBIN");
    find(ptx.size, "nvrtcGetPTXSize");
    find(ptx.bytes, "nvrtcGetPTX");
    find(count_architectures, "nvrtcGetNumSupportedArchs");
    find(list_architectures, "nvrtcGetSupportedArchs");
  }

  struct Output {
    int (*size)(NvrtcProgram*, std::size_t*);
    int (*bytes)(NvrtcProgram*, char*);
  };

  template <class Function>
  void find(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    if (function == nullptr) throw Error(std::string("libnvrtc is too old: it lacks ") + name);
  }

  void check(int result) const {
    if (result != 0) throw Error(std::string("NVRTC failed: ") + error_string(result));
  }

  [[nodiscard]] std::string fetch(const Output& output, NvrtcProgram* program) const {
    std::size_t size = 0;
    check(output.size(program, &size));
    std::string bytes(size, '\0');
    check(output.bytes(program, bytes.data()));
    return bytes;
  }

  /// The newest architecture that this NVRTC knows, up to `wanted`.
  [[nodiscard]] int known_architecture(int wanted) const {
    int count = 0;
    check(count_architectures(&count));
    std::vector<int> known(static_cast<std::size_t>(count));
    check(list_architectures(known.data()));
    std::erase_if(known, [wanted](int each) { return each > wanted; });
    return known.empty() ? wanted : std::ranges::max(known);
  }

  void* library = nullptr;
  int (*version)(int*, int*) = nullptr;
  const char* (*error_string)(int) = nullptr;
  int (*create)(NvrtcProgram**, const char*, const char*, int, const char* const*, const char* const*) = nullptr;
  int (*destroy)(NvrtcProgram**) = nullptr;
  int (*compile)(NvrtcProgram*, int, const char* const*) = nullptr;
  int (*count_architectures)(int*) = nullptr;
  int (*list_architectures)(int*) = nullptr;
  Output log{};
  Output cubin{};
  Output ptx{};
};

const NvrtcApi& nvrtc() {
  static const NvrtcApi api;
  return api;
}

struct Cubin final : Module {
  explicit Cubin(std::string_view made) : bytes(made) {}
  [[nodiscard]] std::string binary() const override { return bytes; }
  std::string bytes;
};

}  // namespace

bool Nvrtc::available() {
  try {
    return nvrtc().library != nullptr;
  } catch (const Error&) {
    return false;
  }
}

std::string Nvrtc::identity() const {
  int major = 0;
  int minor = 0;
  nvrtc().check(nvrtc().version(&major, &minor));
  return std::to_string(major) + '.' + std::to_string(minor) + " of NVRTC, for sm_" + std::to_string(architecture_);
}

std::shared_ptr<Module> Nvrtc::compile(const std::string& source, const std::string& options) {
  const NvrtcApi& api = nvrtc();
  // For a GPU that is newer than NVRTC, the driver compiles the PTX of an older one.
  const int known = api.known_architecture(architecture_);
  const bool as_ptx = known != architecture_;
  // Without fused multiply-adds, the device rounds as the CPU does.
  const auto words =
      words_of(options + " --fmad=false -arch=" + (as_ptx ? "compute_" : "sm_") + std::to_string(known), ' ');
  std::vector<const char*> arguments(words.size());
  std::ranges::transform(words, arguments.begin(), &std::string::c_str);

  NvrtcProgram* program = nullptr;
  api.check(api.create(&program, source.c_str(), "generated.cu", 0, nullptr, nullptr));
  const std::unique_ptr<NvrtcProgram*, decltype(api.destroy)> owner(&program, api.destroy);
  if (api.compile(program, static_cast<int>(arguments.size()), arguments.data()) == 0)
    return load(api.fetch(as_ptx ? api.ptx : api.cubin, program));
  const std::string log = api.fetch(api.log, program);
  throw Error(std::string("NVRTC cannot build the kernels:\n").append(log, 0, log.find('\0')));
}

std::shared_ptr<Module> Nvrtc::load(std::string_view binary) { return std::make_shared<Cubin>(binary); }

}  // namespace octad::detail
