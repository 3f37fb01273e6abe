#include "device_set.hpp"

#include <algorithm>
#include <octad/error.hpp>

namespace octad::detail {

FindDevices find_cuda_devices = nullptr;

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

RuntimeInfo::BackendStatus DeviceSet::status() {
  const bool available = !devices().empty();
  return {backend_, available, detail_};
}

DeviceSet::Devices DeviceSet::find() const {
  if (backend_ == Backend::opencl) throw Error("this build of octad has no OpenCL back end");
  if (find_cuda_devices == nullptr) throw Error("this program was built without the CUDA back end");
  auto all = find_cuda_devices();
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
