// Highway compiles this once for each instruction set, and picks one at run time.
#include "jobs/product.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "jobs/product.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace octad::apps::HWY_NAMESPACE {

[[gnu::flatten]] bool map_tile(const Product& job, Product::Item index, Pair<Product::Key, Product::Value>& tile) {
  bool emitted = false;
  auto emit = [&](const Product::Key& corner, const Product::Value& cells) {
    tile = {corner, cells};
    emitted = true;
  };
  job.map(index, emit);
  return emitted;
}

}  // namespace octad::apps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace octad::apps {

HWY_EXPORT(map_tile);

bool Product::map_in_vectors(Item index, Pair<Key, Value>& tile) const {
  return HWY_DYNAMIC_DISPATCH(map_tile)(*this, index, tile);
}

}  // namespace octad::apps
#endif
