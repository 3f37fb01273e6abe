#include <array>
#include <limits>
#include <locale>
#include <octad/detail/stats_json.hpp>
#include <sstream>

namespace octad::detail {

std::string json_members(const Stats& stats) {
  constexpr std::array backends{"auto", "cpu", "cuda", "opencl", "all"};
  constexpr std::array groupings{"auto", "hash", "sort"};
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.precision(std::numeric_limits<double>::digits10);
  const auto write_stages = [&](const auto& of) {
    out << R"({"map": )" << of.map << R"(, "partition": )" << of.partition << R"(, "quick_sort": )" << of.quick_sort
        << R"(, "merge_sort": )" << of.merge_sort << R"(, "reduce": )" << of.reduce;
  };
  out << R"("seconds": )" << stats.seconds << R"(, "workers": )" << stats.workers << R"(, "backend": ")"
      << backends.at(static_cast<std::size_t>(stats.backend)) << R"(", "grouping": ")"
      << groupings.at(static_cast<std::size_t>(stats.grouping)) << R"(", "partitions": )" << stats.partitions;
  out << ",\n "
      << R"("pairs": )" << stats.pairs << R"(, "groups": )" << stats.groups << R"(, "spilled_bytes": )"
      << stats.spilled_bytes << R"(, "peak_bytes": )" << stats.peak_bytes;
  out << ",\n "
      << R"("units": )";
  write_stages(stats.units);
  out << "},\n "
      << R"("breakdown": )";
  write_stages(stats.breakdown);
  out << R"(, "transfer": )" << stats.breakdown.transfer << R"(, "idle": )" << stats.breakdown.idle << '}';
  out << ",\n "
      << R"("work_seconds": )" << stats.work_seconds << R"(, "span_seconds": )" << stats.span_seconds
      << R"(, "lock_seconds": )" << stats.lock_seconds;
  if (stats.ranks != 1) {
    out << ",\n "
        << R"("ranks": )" << stats.ranks << R"(, "sent_bytes": )" << stats.sent_bytes << R"(, "map_balance": )"
        << stats.map_balance << R"(, "reduce_balance": )" << stats.reduce_balance;
  }
  return out.str();
}

}  // namespace octad::detail
