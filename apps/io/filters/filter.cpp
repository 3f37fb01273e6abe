#include "io/filters/filter.hpp"

#include <algorithm>

namespace octad::apps {
namespace {

class FilteredSource {
 public:
  FilteredSource(Reader from, std::unique_ptr<Filter> filter) : from_(std::move(from)), filter_(std::move(filter)) {}

  std::size_t read(std::span<char> buffer) {
    if (converted_.empty()) refill();
    const std::size_t bytes = std::min(buffer.size(), converted_.size());
    std::copy_n(converted_.begin(), bytes, buffer.begin());
    converted_ = converted_.subspan(bytes);
    return bytes;
  }

 private:
  static constexpr std::size_t buffer_bytes = std::size_t{64} * 1024;

  void refill() {
    for (;;) {
      std::span<char> room = output_;
      const std::size_t before = unused_.size();
      naming_errors([&] { filter_->convert(unused_, room); });
      converted_ = std::span(output_).first(output_.size() - room.size());
      if (!converted_.empty()) return;
      if (unused_.size() != before || read_more()) continue;
      naming_errors([&] { filter_->check_end(unused_.size()); });
      filter_->flush(room);
      converted_ = std::span(output_).first(output_.size() - room.size());
      return;
    }
  }

  bool read_more() {
    const std::size_t kept = unused_.size();
    std::shift_left(input_.begin(), input_.end(), kept == 0 ? 0 : unused_.data() - input_.data());
    const std::size_t added = from_.read(std::span(input_).subspan(kept));
    unused_ = std::span(input_).first(kept + added);
    return added != 0;
  }

  void naming_errors(auto action) const {
    try {
      action();
    } catch (const std::runtime_error& error) {
      throw Error(from_.name() + ": " + error.what());
    }
  }

  Reader from_;
  std::unique_ptr<Filter> filter_;
  std::vector<char> input_ = std::vector<char>(buffer_bytes);
  std::vector<char> output_ = std::vector<char>(buffer_bytes);
  std::span<char> unused_;
  std::span<char> converted_;
};

}  // namespace

Reader filtered(Reader from, std::unique_ptr<Filter> filter) {
  std::string name = from.name();
  auto source = std::make_shared<FilteredSource>(std::move(from), std::move(filter));
  return {std::move(name), [source](std::span<char> buffer) { return source->read(buffer); }};
}

}  // namespace octad::apps
