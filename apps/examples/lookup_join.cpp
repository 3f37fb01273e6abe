#include <cstdint>
#include <iostream>
#include <octad/octad.hpp>
#include <ranges>
#include <vector>

// Joins a large table with a small one: what has each region sold? Only the small table is grouped by the join's key,
// and `map` looks each row of the large one up in it. So the large table is read once, and never shuffled.
struct Shop {
  std::uint64_t id;
  std::string_view region;
};

struct Sale {
  std::uint64_t shop;
  std::uint64_t cents;
};

int main() {
  const std::vector<Shop> shops{{101, "north"}, {205, "south"}, {309, "north"}};
  const auto sales = std::views::iota(0U, 100'000U) | std::views::transform([](unsigned row) {
                       return Sale{101 + row % 4 * 104, row % 100};
                     });

  octad::Runtime runtime;
  const auto by_id = octad::map_only<std::uint64_t, std::string_view>(
      [](const Shop& shop, auto& emit) { emit(shop.id, shop.region); });
  const auto regions = octad::run(runtime, by_id, shops);

  const auto sum_by_region = octad::map_reduce<std::string_view, std::uint64_t>(
      [&](const Sale& sale, auto& emit) {
        if (const auto shop = regions.find(sale.shop); shop != regions.end()) emit(shop->value, sale.cents);
      },
      std::plus<>{});
  for (const auto& [region, cents] : octad::run(runtime, sum_by_region, sales, {.sorted = true}))
    std::cout << region << ' ' << cents << '\n';
}
