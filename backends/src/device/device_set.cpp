#include "device/device_set.hpp"

#include <glob.h>

#include <algorithm>
#include <array>
#include <octad/error.hpp>

namespace octad::detail {

namespace {

/// Whether the operating system has a driver for a GPU or an FPGA. Asking OpenCL instead would be too costly, since a
/// platform for the CPU loads a whole compiler into memory.
bool machine_has_accelerator() {
  constexpr std::array nodes{"/dev/dri/renderD*", "/dev/nvidia[0-9]*", "/dev/dxg",
                             "/dev/mali*",        "/dev/kgsl*",        "/dev/acl*"};
  return std::ranges::any_of(nodes, [](const char* pattern) {
    glob_t found{};
    const bool any = glob(pattern, 0, nullptr, &found) == 0;  // NOLINT(concurrency-mt-unsafe): only with GLOB_TILDE.
    globfree(&found);
    return any;
  });
}

}  // namespace

FindDevices find_cuda_devices = nullptr;
FindDevices find_opencl_devices = nullptr;

const DeviceSet::Devices& DeviceSet::devices() {
  const std::lock_guard lock(mutex_);
  if (!detail_.empty()) return devices_;
  try {
    devices_ = find();
    for (const auto& memory : devices_) detail_.append(detail_.empty() ? "" : ", ").append(memory->device().name());
  } catch (const Error& error) {
    detail_ = error.what();
  }
  return devices_;
}

DeviceSet::Devices DeviceSet::accelerators() {
  if (backend_ == Backend::opencl && !machine_has_accelerator()) return {};
  Devices found = devices();
  std::erase_if(found, [](const auto& memory) { return memory->device().is_host_cpu(); });
  return found;
}

RuntimeInfo::BackendStatus DeviceSet::status() {
  const bool available = !devices().empty();
  return {backend_, available, detail_};
}

DeviceSet::Devices DeviceSet::find() const {
  const bool cuda = backend_ == Backend::cuda;
  const FindDevices find_all = cuda ? find_cuda_devices : find_opencl_devices;
  if (find_all == nullptr)
    throw Error(std::string("this program was built without the ") + (cuda ? "CUDA" : "OpenCL") + " back end");
  auto all = find_all();
  for (const unsigned number : chosen_) {
    if (number >= all.size())
      throw Error("there is no device " + std::to_string(number) + " among " + std::to_string(all.size()));
  }
  Devices found;
  for (unsigned number = 0; number < all.size(); ++number) {
    if (chosen_.empty() || std::ranges::count(chosen_, number) != 0)
      found.push_back(std::make_shared<DeviceMemory>(std::move(all[number])));
  }
  return found;
}

}  // namespace octad::detail
