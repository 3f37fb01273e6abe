// Highway compiles this file once for each instruction set, and picks one at run time.
#include "jobs/in_vectors.hpp"

#include "jobs/kmeans.hpp"
#include "jobs/product.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "jobs/in_vectors.cpp"
#include <hwy/foreach_target.h>
// highway.h must come after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace octad::apps::HWY_NAMESPACE {

template <class Job>
HWY_INLINE bool map_inline(const Job& job, std::uint64_t index, typename Job::Emitted& pair) {
  bool emitted = false;
  auto emit = [&](const typename Job::Key& key, const typename Job::Value& value) {
    pair = {key, value};
    emitted = true;
  };
  job.map(index, emit);
  return emitted;
}

[[gnu::flatten]] bool map_point(const Moves& job, std::uint64_t index, Moves::Emitted& pair) {
  return map_inline(job, index, pair);
}

[[gnu::flatten]] bool map_tile(const Product& job, std::uint64_t index, Product::Emitted& pair) {
  return map_inline(job, index, pair);
}

}  // namespace octad::apps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace octad::apps {

HWY_EXPORT(map_point);
HWY_EXPORT(map_tile);

template <>
bool Moves::map_in_vectors(std::uint64_t index, Emitted& pair) const {
  return HWY_DYNAMIC_DISPATCH(map_point)(*this, index, pair);
}

template <>
bool Product::map_in_vectors(std::uint64_t index, Emitted& pair) const {
  return HWY_DYNAMIC_DISPATCH(map_tile)(*this, index, pair);
}

}  // namespace octad::apps
#endif
