#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <octad/detail/feed_spec.hpp>
#include <vector>

#include "input/byte_source.hpp"
#include "input/feed.hpp"
#include "input/source_queue.hpp"
#include "input/stitcher.hpp"
#include "input/tuning.hpp"
#include "os/control_thread.hpp"
#include "scheduler/grain.hpp"
#include "support/metered_lock.hpp"

namespace octad::detail {

/// One half of a mapper's staging area.
struct StagedBlock {
  enum class State { empty, reading, overtaken, read, stitched, mapping };

  State state = State::empty;
  HalfId id;
  std::span<char> space;
  std::uint64_t turn = 0;  ///< The block's place among all the feed's blocks.
  ByteSource::Extent extent;
  Instant read_from{};
  std::shared_ptr<OpenSource> source;
  Stitcher::Block block;
  Stitcher::Stitched stitched;
};

/// Blocks that are stitched one at a time, in the order of their turns. Sources that do not overlap share one.
struct StitchQueue {
  std::deque<StagedBlock*> blocks;
  bool is_taken = false;
};

/// Feeds files, pipes and the user's own sources through a double-buffered staging area for each mapper.
///
/// As a mapper starts to map one half, it asks the control thread to read into the other, if reads have to wait or a
/// CPU is spare. If no read has begun by the time the mapper needs it, the worker reads for itself, so many workers
/// read a file in parallel. A source's blocks are stitched in order, so a worker that finds an earlier read of a file
/// held up *overtakes* it, and reads that block again. Only the control thread reads pipes, and only workers call the
/// user's code. The lock guards only the bookkeeping: no source is opened, read, split or closed under it.
class SourceFeed final : public Feed {
 public:
  SourceFeed(SourceSpec spec, Stage& map, std::shared_ptr<ControlThread> control, const FeedPlace& place);

  Step map_next(std::uint32_t mapper, MapSink& sink, Unit& unit) override;
  void interrupt() override;

 private:
  using Half = StagedBlock;

  struct alignas(cache_line) Mapper {
    Half* find(Half::State state);
    [[nodiscard]] bool idle() const;

    Buffer staging_area;
    std::array<Half, 2> halves;
    Grain grain;
    std::atomic<std::size_t> read_bytes = tuning::min_read_bytes;  // The grain, for the control thread to read too.
    unsigned pool = 0;
    bool parked = false;
    bool is_listed = false;  // Whether it is among the `hungry_`.
    bool wants_read = false;
  };

  /// Holds the lock, and keeps for afterwards what must not be done under it.
  class Turn {
   public:
    explicit Turn(SourceFeed& feed) : feed_(feed), lock_(feed.lock_) {}

    /// Runs `work` without the lock, and returns what it threw.
    std::exception_ptr unlocked(FunctionRef<void()> work);
    void end();

    std::vector<const Mapper*> woken;
    bool starts_pump = false;
    std::shared_ptr<OpenSource> finished;  // This may be the last reference, which closes the source.

   private:
    SourceFeed& feed_;
    std::unique_lock<MeteredLock> lock_;
  };

  // The workers' side: source_feed.cpp.
  void prepare(std::uint32_t mapper, const Unit& unit);
  bool take_step(Mapper& mapper, Unit& unit, Turn& turn);
  bool stitch_for(Mapper& mapper, const Unit& unit, Turn& turn);
  void stitch(Half& half, const Unit& unit, Turn& turn);
  bool overtake(Mapper& mapper, Unit& unit, Turn& turn);
  void map_half(Mapper& mapper, Half& half, MapSink& sink, Unit& unit);
  void open_next(Turn& turn);
  void claim(Half& half, std::shared_ptr<OpenSource> from);
  void read(Half& half, Unit* unit, Turn& turn);
  void fail(OpenSource& source, std::exception_ptr error);

  void park(Mapper& mapper);
  static bool wake(Mapper& mapper, Turn& turn);
  void offer_input(Turn& turn);
  void wake_hungry(std::size_t wanted, Turn& turn);

  // The control thread's side: source_feed_pump.cpp.
  [[nodiscard]] std::shared_ptr<OpenSource> next_for_control_thread() const;
  void ask_control_thread(Mapper& mapper, Turn& turn);
  void start_pump();
  void pump();
  static bool is_ready(OpenSource& pipe, Turn& turn);
  void read_ahead(const std::shared_ptr<OpenSource>& source, Turn& turn);
  std::shared_ptr<ControlThread::Watch> watch();

  SourceSpec spec_;
  Stage& map_;
  std::shared_ptr<ControlThread> control_;
  std::shared_ptr<StitchQueue> common_queue_;  // Null if the sources overlap.

  MeteredLock lock_{SharedLock::input};
  std::vector<Mapper> mappers_;
  SourceQueue sources_;
  std::uint64_t next_turn_ = 0;
  std::size_t unstitched_ = 0;
  std::vector<Mapper*> hungry_;  // Those that parked with an empty half. Some may have been woken since.
  std::deque<Mapper*> wanting_read_;
  bool reads_wait_ = true;  // Whether the last read was too slow to have come from the file cache.
  bool pumping_ = false;    // Whether the control thread is at work for this feed, and holds the job.

  std::mutex watch_mutex_;  // The watch has its own lock, since `interrupt` runs under the scheduler's.
  std::shared_ptr<ControlThread::Watch> watch_;
  bool interrupted_ = false;
};

}  // namespace octad::detail
