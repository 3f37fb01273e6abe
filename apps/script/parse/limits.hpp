// The limits of the syntax. They keep the parser, and every pass over its tree, from overflowing the stack.
#pragma once

namespace octad::script::limits {

/// Brackets, prefix operators and blocks may nest this deep.
inline constexpr int nesting = 200;
/// The greatest height of an expression's tree. Each operator of a chain such as `a + b + c` adds one level.
inline constexpr int expression_height = 1000;

}  // namespace octad::script::limits
