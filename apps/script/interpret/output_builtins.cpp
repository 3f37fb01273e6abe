// The functions that make text and pictures, and the stopwatch.
#include <algorithm>
#include <array>
#include <cstdint>

#include "script/interpret/builtins.hpp"
#include "script/interpret/display.hpp"
#include "script/interpret/format.hpp"
#include "script/interpret/plot.hpp"

namespace octad::script {
namespace {

void require_bare(const Call& call) {
  if (call.wanted != 0) refuse("`{}` has no result in the subset", call.name);
}

Matrix write_output(const Call& call, std::string_view text, Channel channel = Channel::text) {
  require_bare(call);
  call.context.output(channel, text);
  return {};
}

Matrix print_with_file_id(Call& call) {
  if (call[0].is_text()) return write_output(call, formatted(call.arguments));
  if (call.size() == 1 || call[0].scalar("a stream") != 1) refuse("`fprintf` takes a format, and no stream but 1");
  return write_output(call, formatted(call.arguments.subspan(1)));
}

/// `num2str` gives a fraction four digits after the point, but at least five significant digits and at most 16.
Matrix number_as_text(Call& call) {
  if (call[0].is_text()) return call[0];
  const double x = call[0].scalar("the argument of `num2str`");
  const double digits = is_whole(x) || is_nan(x) ? 16 : std::clamp(floor(std::log10(fabs(x))) + 5, 5.0, 16.0);
  const std::array arguments{Matrix("%.*g", Kind::single_quoted), Matrix(digits), Matrix(x)};
  return {formatted(arguments), Kind::single_quoted};
}

Matrix raise_error(Call& call) {
  std::string message = formatted(call.arguments);
  if (message.ends_with('\n')) message.pop_back();
  throw Error(message.empty() ? "unspecified error" : message);
}

Matrix start_stopwatch(Call& call) {
  require_bare(call);
  call.context.tic = std::chrono::steady_clock::now();
  return {};
}

Matrix read_stopwatch(Call& call) {
  const auto start = call.context.tic;
  if (!start) refuse("`toc` needs a `tic` before it");
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - *start).count();
  return call.wanted != 0 ? Matrix(seconds)
                          : write_output(call, fmt::format("Elapsed time is {:g} seconds\n", seconds));
}

}  // namespace

std::span<const Builtin> output_builtins() {
  using enum Builtin::Category;
  static constexpr auto builtins = std::to_array<Builtin>({
      {"disp", 1, 1, side_effect, [](Call& call) { return write_output(call, displayed(call[0])); }},
      {"printf", 1, SIZE_MAX, side_effect, [](Call& call) { return write_output(call, formatted(call.arguments)); }},
      {"fprintf", 1, SIZE_MAX, side_effect, print_with_file_id},
      {"sprintf", 1, SIZE_MAX, general, [](Call& call) { return Matrix(formatted(call.arguments), call[0].kind); }},
      {"num2str", 1, 1, general, number_as_text},
      {"plot", 1, SIZE_MAX, side_effect,
       [](Call& call) { return write_output(call, plot_of(call.arguments), Channel::plot); }},
      {"error", 1, SIZE_MAX, side_effect, raise_error},
      {"tic", 0, 0, side_effect, start_stopwatch},
      {"toc", 0, 0, side_effect, read_stopwatch},
  });
  return builtins;
}

}  // namespace octad::script
