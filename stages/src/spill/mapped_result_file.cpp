#include "spill/mapped_result_file.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <octad/error.hpp>

#include "spill/tuning.hpp"

namespace octad::detail {
namespace {

/// A room that is known to be large enough.
struct ExactRoom final : Outlet {
  bool flush_and_reserve(std::size_t /*bytes*/) override { throw Error("a result's page is larger than was counted"); }
};

/// Copies the pairs to the front of `bytes`, and their strings to the back.
void lay_side_by_side(const Chain& pairs, const RecordType& type, std::span<std::byte> bytes) {
  ExactRoom out;
  out.room = {bytes.data(), bytes.data() + bytes.size()};
  for (const Page& page : pairs.pages) {
    if (type.copy != nullptr) {
      type.copy(page.records(), out);
    } else {
      out.room.records = std::copy_n(page.data(), page.records().count * type.size, out.room.records);
    }
  }
}

std::size_t system_page() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

void evict(std::span<std::byte> region) { madvise(region.data(), region.size(), MADV_DONTNEED); }

}  // namespace

MappedResultFile::~MappedResultFile() {
  for (const Bytes window : windows_) munmap(window.data(), window.size());
}

ResultPage MappedResultFile::append(const Chain& pairs, const RecordType& type, Unit& unit) {
  const Unit::Transfer timed(unit);
  Buffer buffer;
  const Bytes packed = buffer.scratch<std::byte>(unit.memory(), pairs.bytes);
  lay_side_by_side(pairs, type, packed);
  const Extent extent = claim(round_up(packed.size(), max_record_alignment));
  if (type.relocate != nullptr) {
    type.relocate(packed.data(), pairs.count,
                  reinterpret_cast<std::uintptr_t>(extent.data) - reinterpret_cast<std::uintptr_t>(packed.data()));
  }
  // It is not written through the mapping, where a full disk would raise SIGBUS.
  file_.write(extent.offset, packed);
  return {.data = extent.data, .count = pairs.count, .file = this, .bytes = packed.size()};
}

MappedResultFile::Extent MappedResultFile::claim(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (unclaimed_.size() < bytes) map_window(bytes);
  const Extent extent{size_, unclaimed_.data()};
  size_ += bytes;
  unclaimed_ = unclaimed_.subspan(bytes);
  return extent;
}

// A window is writable, since the user may change a result's values.
void MappedResultFile::map_window(std::size_t least_bytes) {
  const std::uint64_t offset = round_up(size_, system_page());
  const std::size_t usual = std::clamp<std::size_t>(offset, tuning::min_window_bytes, tuning::max_window_bytes);
  const std::size_t bytes = round_up(std::max(least_bytes, usual), system_page());
  windows_.reserve(windows_.size() + 1);
  void* const data =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_.descriptor(), static_cast<off_t>(offset));
  if (data == MAP_FAILED) throw_errno("cannot map " + file_.name());
  unclaimed_ = windows_.emplace_back(static_cast<std::byte*>(data), bytes);
  size_ = offset;
}

// Whole regions are evicted rather than the page behind the reader, since there may be many readers, and some go back.
void MappedResultFile::turn_to(const ResultPage& page) {
  {
    const std::lock_guard lock(mutex_);
    passed_bytes_ += std::max(page.bytes, tuning::fault_around_bytes);
    if (passed_bytes_ > tuning::resident_result_bytes) {
      std::ranges::for_each(recent_regions_, evict);
      passed_bytes_ = page.bytes;
    }
    note_regions(page);
  }
#ifdef MADV_POPULATE_READ
  // A read error shows here as an error, and later only as a SIGBUS. Kernels before 5.14 refuse the call.
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(page.data) % system_page();
  if (madvise(page.data - lead, lead + page.bytes, MADV_POPULATE_READ) != 0 && errno == EFAULT) {
    throw Error("cannot read " + file_.name() + ": Input/output error");
  }
#endif
}

void MappedResultFile::note_regions(const ResultPage& page) {
  const Bytes window = *std::ranges::find_if(windows_, [&](Bytes bytes) {
    return !std::less{}(page.data, bytes.data()) && std::less{}(page.data, bytes.data() + bytes.size());
  });
  constexpr std::size_t step = tuning::result_region_bytes;
  const auto start = static_cast<std::size_t>(page.data - window.data());
  for (std::size_t at = start / step * step; at < start + page.bytes; at += step) {
    const Bytes region = window.subspan(at, std::min(step, window.size() - at));
    std::erase_if(recent_regions_, [&](Bytes known) { return known.data() == region.data(); });
    recent_regions_.push_back(region);
    if (recent_regions_.size() <= tuning::recent_result_regions) continue;
    evict(recent_regions_.front());
    recent_regions_.pop_front();
  }
}

}  // namespace octad::detail
