#include <doctest/doctest.h>

#include <iostream>
#include <octad/runtime.hpp>

int main(int count, char** arguments) {
  constexpr int skipped = 77;
  for (const auto& status : octad::Runtime().info().backends) {
    if (status.backend != octad::Backend::OCTAD_TESTED_BACKEND) continue;
    std::cout << "device: " << status.detail << '\n';
    if (!status.available) return skipped;
  }
  return doctest::Context(count, arguments).run();
}
