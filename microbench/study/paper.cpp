#include "study/paper.hpp"

#include <algorithm>

namespace octad::microbench {
namespace {

struct Sweep {
  std::string_view axis;
  std::array<std::string_view, 5> fixed;  // Map intensity, reduce intensity, fan-out, fan-in and partitions.
  std::string_view remark;
};

// These are the sweeps of the paper's Table 2. The paper does not list the values that it swept over.
constexpr std::array<Sweep, 6> sweeps{{
    {"map-intensity=0,32,64,96,128", {"0", "0", "0.01", "512", "256"}, "On the Cell, time grew in proportion."},
    {"reduce-intensity=0,32,64,96,128", {"0", "0", "1", "1", "256"}, "On the Cell, time grew in proportion."},
    {"fan-out=0.25,0.5,1,1.5,2", {"0", "0", "1", "512", "1"}, "On the Cell, time grew as n log n."},
    {"fan-in=1,2,4,8,16,32", {"0", "128", "1", "1", "256"}, "On the Cell, time fell as its inverse."},
    {"partitions=1,4,16,64,256,1024,4096",
     {"0", "0", "1", "512", "1"},
     "On the Cell, time fell quickly, and rose again once a partition was smaller than a quick-sort buffer."},
    {"input-size=", {"0", "0", "1", "512", "1"}, "On the Cell, time grew as n log n."},
}};

Study sweep_study(const Sweep& sweep, Workload workload, const Axis& modes) {
  constexpr std::array<std::string_view, 5> names{"map-intensity", "reduce-intensity", "fan-out", "fan-in",
                                                  "partitions"};
  for (std::size_t i = 0; i < names.size(); ++i) workload.set(names.at(i), sweep.fixed.at(i));
  Axis axis = Axis::parse(sweep.axis);
  if (axis.name == "input-size") {
    axis.values.clear();
    for (const std::size_t quarters : {1U, 2U, 4U, 6U, 8U}) {
      axis.values.push_back(size_text(std::max<std::size_t>(workload.data.input_size * quarters / 4, 1)));
    }
  }
  Study study("Table 2: " + axis.name, workload, {axis, modes});
  study.remark = sweep.remark;
  return study;
}

Axis workers_up_to(unsigned cores) {
  Axis axis{"workers", {}};
  for (unsigned workers = 1; workers < cores; workers *= 2) axis.values.push_back(std::to_string(workers));
  axis.values.push_back(std::to_string(cores));
  return axis;
}

}  // namespace

std::vector<Study> paper_studies(const Workload& base, unsigned cores) {
  const std::size_t store = base.settings.runtime.local_store;
  const Axis modes{"local-store", {"none", store != 0 ? size_text(store) : "256K"}};
  const Axis presets{"preset", {preset_names.begin(), preset_names.end()}};

  std::vector<Study> studies;
  studies.reserve(sweeps.size());
  for (const Sweep& sweep : sweeps) studies.push_back(sweep_study(sweep, base, modes));
  studies.emplace_back("Figure 6", base, std::vector{presets, modes}).remark =
      "On 8 SPEs, overhead (transfer and idle) was under 5% for map, and about 90% for partition and for sort.";
  studies.emplace_back("Figure 7: scaling", base, std::vector{presets, modes, workers_up_to(cores)}).remark =
      "On the Cell, map scaled perfectly, partition hardly at all, and sort got slower from 4 SPEs to 8.";
  studies
      .emplace_back("Balanced against greedy merging", base.with("preset", "sort"),
                    std::vector{modes, Axis::parse("merge=balanced,greedy")})
      .remark = "On the Cell, the balanced schedule gained 20%.";
  studies.push_back(Study::comparing("Hash or sort", base.with("local-store", "none"),
                                     {Axis::parse("skew=0,0.6,1.1"), Axis::parse("fan-in=1,8,512,65536")}));
  studies.back().remark = "The Cell runtime only sorted.";
  return studies;
}

}  // namespace octad::microbench
