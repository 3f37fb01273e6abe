#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "kit/cases.hpp"
#include "support/clock.hpp"

namespace octad::microbench::kit {

inline const std::string own_name = "octad";

struct Outcome {
  /// The median time, if the contender was timed on so many cores.
  [[nodiscard]] std::optional<double> seconds(const std::string& contender, unsigned cores) const;

  Case of;
  std::map<std::string, std::map<unsigned, std::vector<double>>> samples{};  ///< By contender and cores.
  std::string failure{};
};

/// Times cases on the first 1, 2, 4, ... and all of this process's CPUs, taken in the order that octad's workers do.
class Trials {
 public:
  /// The contenders' programs are in `programs`. No trial outlasts `end`.
  Trials(std::filesystem::path programs, detail::Instant end);

  [[nodiscard]] const std::vector<unsigned>& core_counts() const { return core_counts_; }

  /// Runs one round, and more while they would end before `aim`. A failure or a wrong answer ends the case.
  [[nodiscard]] Outcome measure(const Case& chosen, detail::Instant aim) const;

 private:
  struct Trial {
    double seconds = 0;
    std::size_t answer = 0;
  };

  void run_rounds(Outcome& outcome, const std::string& input, detail::Instant aim) const;
  [[nodiscard]] Trial run(const Case& chosen, const std::string& contender, const std::string& input) const;
  void confine_to(unsigned cores) const;

  std::filesystem::path programs_;
  detail::Instant end_;
  std::vector<unsigned> cpus_;
  std::vector<unsigned> core_counts_;
};

}  // namespace octad::microbench::kit
