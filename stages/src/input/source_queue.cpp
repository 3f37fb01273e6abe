#include "input/source_queue.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <utility>

#include "input/tuning.hpp"

namespace octad::detail {
namespace {

std::size_t most_open(const JobConfig& config) {
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  return std::clamp<std::size_t>(descriptors.rlim_cur / tuning::descriptors_per_open_source, 1, config.width);
}

}  // namespace

SourceQueue::SourceQueue(const SourceSpec& spec, const JobConfig& config)
    : sources_(spec.sources),
      wanted_(spec.sources),
      most_open_(spec.overlap ? most_open(config) : 1),
      most_held_bytes_(config.options.memory / tuning::overlap_memory_fraction) {}

bool SourceQueue::can_open() const {
  return readable_.empty() && first_ + has_ended_.size() < wanted_ && open_ < most_open_ && !is_crowded();
}

std::size_t SourceQueue::begin_to_open() {
  has_ended_.push_back(false);
  ++open_;
  return first_ + has_ended_.size() - 1;
}

void SourceQueue::add(std::shared_ptr<OpenSource> source) {
  count_carry(*source, 0);
  readable_.push_back(std::move(source));
}

// A pipe waits until it is the first source, since one program may be writing them all in turn.
const std::shared_ptr<OpenSource>& SourceQueue::next() const {
  static const std::shared_ptr<OpenSource> none;
  const auto found = std::ranges::find_if(readable_, [this](const std::shared_ptr<OpenSource>& source) {
    if (is_given_up(*source)) return false;
    return source->index == first_ || (!is_crowded() && source->bytes().kind() != ByteSource::Kind::polled);
  });
  return found != readable_.end() ? *found : none;
}

void SourceQueue::take_out(const OpenSource& source) {
  const auto found = std::ranges::find(readable_, &source, &std::shared_ptr<OpenSource>::get);
  if (found != readable_.end()) readable_.erase(found);
}

// It goes to the front, so that a few sources are finished, and not many begun.
void SourceQueue::put_back(std::shared_ptr<OpenSource> source) { readable_.push_front(std::move(source)); }

void SourceQueue::count_carry(OpenSource& source, std::size_t bytes) {
  if (source.ended) return;
  held_bytes_ -= source.counted_bytes;
  source.counted_bytes = std::min(source.reader_bytes, most_held_bytes_ + 1) + bytes;
  held_bytes_ += source.counted_bytes;
}

void SourceQueue::end(OpenSource& source) {
  if (std::exchange(source.ended, true)) return;
  held_bytes_ -= source.counted_bytes;
  take_out(source);
  note_end(source.index);
}

void SourceQueue::note_end(std::size_t index) {
  --open_;
  has_ended_[index - first_] = true;
  for (; !has_ended_.empty() && has_ended_.front(); ++first_) has_ended_.pop_front();
}

void SourceQueue::fail(std::size_t index, OpenSource* opened, std::exception_ptr error) {
  opened != nullptr ? end(*opened) : note_end(index);
  if (index >= wanted_) return;
  wanted_ = index;
  error_ = std::move(error);
}

double SourceQueue::fraction_read(OpenSource& source) const {
  const std::size_t ended = first_ + has_ended_.size() - open_;
  const double part = source.ended ? 0 : source.bytes().fraction_read();
  return (static_cast<double>(ended) + part) / static_cast<double>(sources_);
}

}  // namespace octad::detail
