// Device profiles, and an FPGA's resource figures, as JSON.
#pragma once

#include <string>

#include "device/opencl/profile.hpp"

namespace octad::microbench {

/// Reads a profile from a file. The name "stratix-v" gives the built-in profile of the FPGA in the Melia paper.
detail::DeviceProfile read_profile(const std::string& path);
detail::ResourceFigures read_resources(const std::string& path);
std::string profile_text(const detail::DeviceProfile& profile);

}  // namespace octad::microbench
