#pragma once

#include <algorithm>

#include "memory/tuning.hpp"
#include "support/clock.hpp"

namespace octad::detail {

enum class PageSize { huge, small };

/// Chooses the pages of fresh memory by what a slab of each size has lately cost. A huge page is usually five times
/// cheaper. But a virtual machine's host may take back just the large free blocks, and then it is four times dearer.
class PageChoice {
 public:
  [[nodiscard]] PageSize cheaper() const {
    return huge_cost_ <= std::max(small_cost_, tuning::small_pages_time) ? PageSize::huge : PageSize::small;
  }

  /// Chooses for a slab that will be timed. Now and then it chooses huge pages, to see whether they have become cheap
  /// again.
  PageSize next() { return ++since_huge_ > tuning::slabs_per_huge_trial ? PageSize::huge : cheaper(); }

  void observe(PageSize size, Duration took) {
    if (size == PageSize::huge) {
      since_huge_ = 0;
      huge_cost_ = took < huge_cost_ / 2 ? took : blend(huge_cost_, took);
      small_cost_ -= small_cost_ / tuning::slabs_per_huge_trial;  // In time, small pages get another trial too.
    } else {
      small_cost_ = blend(small_cost_, took);
    }
  }

 private:
  // One slow slab may only have been pre-empted.
  static Duration blend(Duration cost, Duration took) { return cost + (took - cost) / 4; }

  Duration huge_cost_{};
  Duration small_cost_{};
  unsigned since_huge_ = 0;
};

}  // namespace octad::detail
