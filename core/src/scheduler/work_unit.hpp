#pragma once

#include <cstddef>
#include <cstdint>

#include "support/clock.hpp"
#include "trace/unit_kind.hpp"

namespace octad::detail {

class Stage;
class Unit;

/// A unit is a few bytes, so it fits a lock-free queue. Its stage knows what the index means.
struct WorkUnit {
  Stage* stage = nullptr;
  std::uint32_t index = 0;
  Level level = Level::map;
  Instant ready{};  // Set only if the job is traced.
};

class Stage {
 public:
  explicit Stage(UnitKind kind) : kind_(kind) {}
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  /// Runs a unit on a worker, and may make further units ready. This virtual call is made for each unit, never for each
  /// record.
  virtual void execute(std::uint32_t index, Unit& unit) = 0;

  [[nodiscard]] UnitKind kind() const { return kind_; }

 private:
  UnitKind kind_;
};

}  // namespace octad::detail
