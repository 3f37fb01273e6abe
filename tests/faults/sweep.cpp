#include "faults/sweep.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

#include "faults/injector.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

struct Hazard {
  std::string_view name;
  Fault fault;
  const char* cause;  ///< A part of the expected message, or null if the fault must do no harm.
};

constexpr std::array hazards{
    Hazard{"one failed allocation", {Site::allocate, ENOMEM}, "out of memory"},
    Hazard{"no more memory", {Site::allocate, ENOMEM, true}, "out of memory"},
    Hazard{"a failed mapping", {Site::map, ENOMEM}, "memory"},
    Hazard{"one failed thread start", {Site::thread, EAGAIN}, "cannot start a thread"},
    Hazard{"no more threads", {Site::thread, EAGAIN, true}, "cannot start a thread"},
    Hazard{"one refused descriptor", {Site::descriptor, EMFILE}, "Too many open files"},
    Hazard{"no more descriptors", {Site::descriptor, EMFILE, true}, "Too many open files"},
    Hazard{"a read error", {Site::read, EIO}, "Input/output error"},
    Hazard{"an interrupted read", {Site::read, EINTR}, nullptr},
    Hazard{"short reads", {Site::read, Fault::partial, true}, nullptr},
    Hazard{"a full disk", {Site::write, ENOSPC, true}, "No space left on device"},
    Hazard{"a file size limit", {Site::write, EFBIG}, "File too large"},
    Hazard{"an interrupted write", {Site::write, EINTR}, nullptr},
    Hazard{"short writes", {Site::write, Fault::partial, true}, nullptr},
    Hazard{"an interrupted poll", {Site::poll, EINTR}, nullptr},
    Hazard{"a failed poll", {Site::poll, ENOMEM}, "Cannot allocate memory"},
    Hazard{"too many watches", {Site::watch, ENOSPC}, "No space left on device"},
    Hazard{"a failed fstat", {Site::inspect, EIO}, "Input/output error"},
    Hazard{"refused advice", {Site::advise, EINVAL, true}, nullptr},
};

std::uint64_t most_trials() {
  const char* const chosen = std::getenv("OCTAD_FAULT_TRIALS");  // NOLINT(concurrency-mt-unsafe)
  if (chosen != nullptr) return std::max(std::stoull(chosen), 1ULL);
#ifdef NDEBUG
  return 1'000;
#else
  return 60;  // Sanitizers make each trial some twenty times as slow.
#endif
}

/// Returns what each descriptor is open on. Pipes are left out, since a sanitizer opens them when it likes.
std::string open_descriptors() {
  std::string targets;
  for (const auto& link : std::filesystem::directory_iterator("/proc/self/fd")) {
    const std::string target = read_symlink(link);
    if (!target.starts_with("pipe:")) targets += target + " ";
  }
  return targets;
}

class Sweep {
 public:
  Sweep(const Scenario& scenario, const RuntimeOptions& options, std::uint64_t trials)
      : scenario_(scenario), options_(options), trials_(trials) {}

  void fail_each_call(const Hazard& hazard) {
    CAPTURE(hazard.name);
    const std::uint64_t calls = attempt(hazard, ~std::uint64_t{0});
    const std::uint64_t stride = calls / trials_ + 1;
    for (std::uint64_t first = 0; first < calls; first += stride) attempt(hazard, first + random_() % stride);
    if (calls != 0) CHECK(scenario_(runtime_.value()));  // NOLINT(bugprone-unchecked-optional-access)
  }

 private:
  // Returns how many calls came to the site.
  std::uint64_t attempt(const Hazard& hazard, std::uint64_t passed) {
    CAPTURE(passed);
    // Only a new runtime has yet to map memory and start its control thread. There are too many allocations to make a
    // runtime for each.
    if (!runtime_ || hazard.fault.site != Site::allocate) shrink(runtime_.emplace(options_));
    try {
      const bool right = [&] {
        const Injection injection(hazard.fault, passed);
        return scenario_(*runtime_);
      }();
      REQUIRE(right);
    } catch (const Error& error) {
      const std::string message = error.what();
      CAPTURE(message);
      REQUIRE(Injection::calls() > passed);
      REQUIRE((hazard.cause != nullptr && message.find(hazard.cause) != std::string::npos));
    }
    return Injection::calls();
  }

  const Scenario& scenario_;
  const RuntimeOptions& options_;
  std::uint64_t trials_;
  std::optional<Runtime> runtime_;
  std::mt19937_64 random_{first_seed()};
};

}  // namespace

void check_under_every_fault(const Scenario& scenario, const RuntimeOptions& options, unsigned cost) {
  const std::string descriptors = open_descriptors();
  for (const Hazard& hazard : hazards) Sweep(scenario, options, most_trials() / cost + 1).fail_each_call(hazard);
  CHECK(open_descriptors() == descriptors);
}

}  // namespace octad::test
