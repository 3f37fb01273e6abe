#pragma once

#include <octad/detail/device/program.hpp>

namespace octad::detail {

/// The kernel arguments that only OpenCL has, besides those in `DeviceArguments`.
struct LaunchFlags {
  bool reads_lines = false;
  bool reduces_early = false;
};

/// Calls `visit(type, name, value)` for each parameter of the kernels. Both the kernels' source and their launches are
/// made from this list, so they cannot disagree.
void for_each_argument(const DeviceArguments& all, LaunchFlags flags, auto visit) {
  visit("global Status*", "status", all.status);
  visit("global const uchar*", "input", all.input);
  visit("global ResumePoint*", "resume_points", all.resume_points);
  visit("global uchar*", "pool", all.arena);
  visit("global uint2*", "warp_cursors", all.warp_cursors);
  visit("global uint*", "slots", all.slots);
  visit("global uint*", "entries", all.entries);
  visit("global uint*", "next_entries", all.next_entries);
  visit("global ulong*", "digits", all.digits);
  visit("global uint*", "group_numbers", all.group_numbers);
  visit("global uint*", "group_starts", all.group_starts);
  visit("global uchar*", "output", all.output);
  visit("ulong", "input_bytes", all.input_bytes);
  visit("ulong", "seed", all.seed);
  visit("ulong", "key_range", all.key_range);
  visit("ulong", "slot_mask", all.slot_mask);
  visit("ulong", "output_bytes", all.output_bytes);
  visit("ulong", "output_on_host", all.output_on_host);
  visit("uint", "pool_granules", all.arena_granules);
  visit("uint", "warp_block_granules", all.warp_block_granules);
  visit("uint", "first", all.first);
  visit("uint", "last", all.last);
  visit("uint", "stride", all.stride);
  visit("uchar", "resuming", all.resuming);
  visit("uchar", "lists_in_order", all.emit_mode == EmitMode::list_in_order);
  visit("uchar", "reads_lines", flags.reads_lines);
  visit("uchar", "reduces_early", flags.reduces_early);
}

}  // namespace octad::detail
