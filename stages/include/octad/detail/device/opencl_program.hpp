// The host side of a portable job on OpenCL.
#pragma once

#include <memory>
#include <octad/detail/device/portable_job.hpp>
#include <octad/opencl_options.hpp>

namespace octad::detail {

/// Tells the runtime that this program has the OpenCL back end. It does not start OpenCL.
bool link_opencl();

std::unique_ptr<const DeviceKernels> load_on_opencl(Device& device, PortableJob job, const OpenClOptions& options);
std::string source_to_precompile(const PortableJob& job, const OpenClOptions& options);

/// The kernels of a portable job read only its own `Item` type, so staging converts any other input to that.
template <class Job, class... Access>
class OpenClJobProgram final : public DeviceProgram {
  using Item = typename PortablePart<Job>::Item;

  template <class FeedAccess>
  static constexpr bool is_text = std::is_same_v<Item, std::string_view> &&
                                  (std::is_same_v<FeedAccess, LineAccess> || std::is_same_v<FeedAccess, ChunkAccess>);

 public:
  OpenClJobProgram(const Job& job, const OpenClOptions& options) : job_(job), options_(options) {}

  [[nodiscard]] Backend backend() const override { return Backend::opencl; }

  void stage(std::size_t feed, const InputRange& range, BatchWriter& batch) const override {
    with_feed<Access...>(feed, [&]<class FeedAccess>(FeedAccess access) {
      if constexpr (std::is_same_v<FeedAccess, ChunkAccess> || std::is_same_v<typename FeedAccess::Item, Item>) {
        stage_feed(access, job_, range, batch);
      } else {
        FeedAccess::for_each(range, std::atomic<bool>(), [&](const Item& item) {
          ElementItems<Item>::stage({reinterpret_cast<const char*>(&item), sizeof item}, batch);
        });
      }
    });
  }

  [[nodiscard]] std::unique_ptr<const DeviceKernels> load(Device& device) const override {
    PortableJob described = describe_portable(job_);
    described.feeds_of_lines = {is_text<Access>...};
    return load_on_opencl(device, std::move(described), options_);
  }

 private:
  const Job& job_;
  const OpenClOptions& options_;
};

template <class Job>
struct WithOpenCl : Job {
  template <class... Access>
  [[nodiscard]] DevicePrograms device_programs() const {
    DevicePrograms programs = device_programs_of<Access...>(static_cast<const Job&>(*this));
    programs.push_back(std::make_unique<OpenClJobProgram<Job, Access...>>(*this, opencl_options));
    return programs;
  }

  OpenClOptions opencl_options;
};

}  // namespace octad::detail
