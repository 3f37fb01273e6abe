// The CUDA runtime's calls for generated code.
#include <cuda_runtime.h>
#include <elf.h>

#include <cstring>
#include <memory>
#include <octad/error.hpp>

#include "block.hpp"
#include "jit/host_compiler.hpp"
#include "kernel_entry.h"

// NOLINTBEGIN(readability-identifier-naming): CUDA's names.

struct CUlib_st {
  octad::detail::HostModule module;
};

// The call is given no length. Like a cubin, the ELF file tells its own, since its table of sections comes last.
cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* code, void* /*jit_options*/, void** /*jit_values*/,
                                unsigned /*jit_count*/, void* /*options*/, void** /*values*/, unsigned /*count*/) try {
  Elf64_Ehdr header;
  std::memcpy(&header, code, sizeof header);
  const std::string_view binary(static_cast<const char*>(code), header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr));
  *library = new CUlib_st{octad::detail::HostModule(binary)};
  return cudaSuccess;
} catch (const octad::Error&) {
  return cudaErrorInvalidKernelImage;
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* name) try {
  *kernel = library->module.find<CUkern_st>(std::string("entry_of_") + name);
  return cudaSuccess;
} catch (const octad::Error&) {
  return cudaErrorSymbolNotFound;
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  delete library;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 blocks, dim3 threads, void** arguments, std::size_t shared_bytes,
                             cudaStream_t stream) {
  const auto& entry = *static_cast<const KernelEntry*>(kernel);
  const auto shared = std::as_writable_bytes(std::span(entry.shared_begin, entry.shared_end));
  if (threads.x > entry.most_threads || shared.size() > simulator::max_shared_bytes) return cudaErrorInvalidValue;

  struct Copies {
    std::vector<std::uint64_t> values;
    std::vector<void*> addresses;
  };
  const auto copies = std::make_shared<Copies>();
  for (std::size_t at = 0; entry.parameter_bytes[at] != 0; ++at)
    std::memcpy(&copies->values.emplace_back(), arguments[at], entry.parameter_bytes[at]);
  for (std::uint64_t& value : copies->values) copies->addresses.push_back(&value);

  const auto run = [&entry, copies] {
    *entry.thread = {&threadIdx.x, &blockIdx.x, &blockDim.x, &gridDim.x, simulator::barrier};
    entry.call(copies->addresses.data());
  };
  return simulator::launch(stream, {blocks.x, threads.x, shared_bytes, run, shared});
}

// NOLINTEND(readability-identifier-naming)
