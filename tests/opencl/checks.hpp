// Each function checks one portable job against the serial model, on an input of about `size` items.
#pragma once

#include <cstddef>
#include <octad/opencl_options.hpp>

#include "support/setups.hpp"

namespace octad::test::portable {

void check_sums(Setup& setup, std::size_t size, const OpenClOptions& options = {});
void check_fields(Setup& setup, std::size_t size, const OpenClOptions& options = {});
void check_lines(Setup& setup, std::size_t size, const OpenClOptions& options = {});
void check_spans(Setup& setup, std::size_t size);
void check_lists(Setup& setup, std::size_t size);
void check_weights(Setup& setup, std::size_t size);

/// Checks a hot key with small and large values, and long strings, on exactly `size` items.
void check_crowded(Setup& setup, std::size_t size);

}  // namespace octad::test::portable
