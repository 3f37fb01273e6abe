#include <iostream>
#include <octad/octad.hpp>
#include <vector>

// Joins two tables: what has each customer ordered?
struct Customer {
  int id;
  std::string_view name;
};

struct Order {
  int customer;
  std::string_view product;
};

struct Join {
  using Key = int;
  using Value = std::pair<bool, std::string_view>;  // Whether it is a name.
  using Output = std::pair<std::string_view, std::string_view>;

  static void map(const Customer& customer, auto& emit) { emit(customer.id, {true, customer.name}); }
  static void map(const Order& order, auto& emit) { emit(order.customer, {false, order.product}); }

  // The run is stable and the customers come first, so a name is a key's first value.
  static void reduce(Key /*id*/, std::span<const Value> values, auto& out) {
    if (!values.front().first) return;
    for (const Value& order : values.subspan(1)) out({values.front().second, order.second});
  }
};

int main() {
  const std::vector<Customer> customers{{1, "bakery"}, {2, "garage"}, {3, "school"}};
  const std::vector<Order> orders{{3, "chalk"}, {1, "flour"}, {9, "lost"}, {1, "yeast"}};

  octad::Runtime runtime;
  for (const auto& [id, row] :
       octad::run(runtime, Join{}, octad::concat(customers, orders), {.sorted = true, .stable = true})) {
    std::cout << id << ' ' << row.first << ' ' << row.second << '\n';
  }
}
