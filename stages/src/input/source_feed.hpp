#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <octad/detail/feed_spec.hpp>
#include <vector>

#include "input/byte_source.hpp"
#include "input/feed.hpp"
#include "input/stitcher.hpp"
#include "os/control_thread.hpp"
#include "scheduler/grain.hpp"

namespace octad::detail {

/// Feeds files, pipes and the user's own sources through a double-buffered staging area for each mapper.
///
/// As a mapper starts to map one half, it asks the control thread to read into the other, if reads have to wait or a
/// CPU is spare. If no read has begun by the time the mapper needs it, the worker reads for itself, so many workers
/// read a file in parallel.
/// But blocks are stitched in order, so a slow read on any thread holds up all the later blocks. Only the control
/// thread reads pipes, and only workers call the user's code.
class SourceFeed final : public Feed {
 public:
  SourceFeed(SourceSpec spec, Stage& map, std::shared_ptr<ControlThread> control, const FeedPlace& place);

  Step map_next(std::uint32_t mapper, MapSink& sink, Unit& unit) override;
  void interrupt() override;

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct OpenSource {
    Reader reader;
    Stitcher stitcher;
    std::size_t index = 0;
    bool being_read = false;  // Used only for sources that must be read in order.
  };

  struct Half {
    enum class State { empty, reading, read, stitched, mapping };

    State state = State::empty;
    HalfId id;
    std::span<char> space;
    std::uint64_t turn = 0;  // The block's place among all the feed's blocks.
    std::shared_ptr<OpenSource> source;
    Stitcher::Block block;
    Stitcher::Stitched stitched;
  };

  struct Mapper {
    Half* find(Half::State state);
    [[nodiscard]] bool idle() const;

    Buffer staging_area;
    std::array<Half, 2> halves;
    Grain grain;
    unsigned pool = 0;
    bool parked = false;
    bool wants_read = false;
  };

  void prepare(std::uint32_t mapper, const Unit& unit);
  void stitch_in_order(const Unit& unit);
  void map_half(Mapper& mapper, Half& half, MapSink& sink, Unit& unit, Lock& lock);
  void open_next(Lock& lock);
  [[nodiscard]] bool readable() const { return source_ && !source_->being_read; }
  [[nodiscard]] ByteSource& bytes_of_source() const { return source_of(source_->reader); }
  void read(Half& half, unsigned thread, Lock& lock);

  [[nodiscard]] bool for_control_thread() const;
  void ask_control_thread(Mapper& mapper);
  void start_pump();
  void pump();
  bool pump_once(Lock& lock);
  std::shared_ptr<ControlThread::Watch> watch();

  bool wake(Mapper& mapper);
  void wake_one();
  void wake_all();

  SourceSpec spec_;
  Stage& map_;
  std::shared_ptr<ControlThread> control_;

  std::mutex mutex_;
  std::vector<Mapper> mappers_;
  std::size_t next_source_ = 0;
  bool opening_ = false;
  std::shared_ptr<OpenSource> source_;  // Null between two sources.
  std::uint64_t next_turn_ = 0;
  std::deque<Half*> unstitched_;  // In the order of their turns.
  std::deque<Mapper*> wanting_read_;
  bool reads_wait_ = true;  // Whether the last read was too slow to have come from the file cache.
  bool pumping_ = false;    // Whether the control thread is at work for this feed, and holds the job.

  std::mutex watch_mutex_;  // The watch has its own lock, since `interrupt` runs under the scheduler's.
  std::shared_ptr<ControlThread::Watch> watch_;
  bool interrupted_ = false;
};

}  // namespace octad::detail
