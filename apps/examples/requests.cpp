#include <iostream>
#include <octad/octad.hpp>

// Counts the requests of each client in a web server's log.
int main() {
  octad::Runtime runtime;
  const auto job = octad::map_reduce<std::string_view, std::uint64_t>(
      [](std::string_view line, auto& emit) { emit(line.substr(0, line.find(' ')), 1); }, std::plus<>{});
  for (const auto& [client, requests] : octad::run(runtime, job, octad::file_lines("/dev/stdin"), {.sorted = true})) {
    std::cout << client << ' ' << requests << '\n';
  }
}
