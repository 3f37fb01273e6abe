// Octave's arithmetic on scalars. The interpreter includes this file, and every generated kernel starts with its text,
// so it keeps to the C that C++, CUDA and OpenCL share. A compiler can turn each of its branches into a vector select.

FUNCTION double truth(bool holds) { return holds ? 1.0 : 0.0; }
FUNCTION bool is_nan(double x) { return x != x; }  // NOLINT(misc-redundant-expression)
FUNCTION bool is_finite(double x) { return fabs(x) <= 0x1.fffffffffffffp1023; }
FUNCTION bool is_whole(double x) { return x == floor(x); }
FUNCTION bool is_index(double x, double extent) { return x >= 1 && x <= extent && is_whole(x); }

FUNCTION double rounded(double x) { return trunc(x + copysign(0x1.fffffffffffffp-2, x)); }
FUNCTION double sign_of(double x) { return is_nan(x) ? x : truth(x > 0) - truth(x < 0); }
FUNCTION double smaller(double x, double y) { return is_nan(y) || x < y ? x : y; }
FUNCTION double larger(double x, double y) { return is_nan(y) || x > y ? x : y; }

// Computes x - y * times, with the sign of `sign`. If y is a fraction that divides x to within rounding, the result is
// 0.
FUNCTION double left_over(double x, double y, double times, double sign) {
  const double nearest = rounded(x / y);
  const double rest = !is_whole(y) && fabs((x / y - nearest) / nearest) < 0x1p-52 ? 0.0 : x - y * times;
  return x == y ? rest : copysign(rest, sign);
}
FUNCTION double modulus_of(double x, double y) { return y == 0 ? x : left_over(x, y, floor(x / y), y); }
FUNCTION double remainder_of(double x, double y) { return left_over(x, y, trunc(x / y), x); }

FUNCTION bool is_complex_power(double x, double y) { return x < 0 && !(is_whole(y) && fabs(y) < 0x1p31); }
FUNCTION double factor_for_bit(double power, double y, double bit) {
  return is_whole(floor(y / bit) / 2) ? 1.0 : power;
}

// A library's pow may be off by one bit even where the answer is a small whole number, so squares and such powers are
// computed by multiplication.
FUNCTION double raised(double x, double y) {
  const double x2 = x * x;
  const double x4 = x2 * x2;
  const double x8 = x4 * x4;
  const double x16 = x8 * x8;
  const double product = factor_for_bit(x, y, 1) * factor_for_bit(x2, y, 2) * factor_for_bit(x4, y, 4) *
                         factor_for_bit(x8, y, 8) * factor_for_bit(x16, y, 16) * factor_for_bit(x16 * x16, y, 32);
  const double general = pow(x, y);
  return y == 2 || (is_whole(x) && is_index(y, 63) && fabs(product) <= 0x1p53) ? product : general;
}

FUNCTION bool is_range(double first, double step, double limit) {
  return is_finite(first) && is_finite(step) && !is_nan(limit);
}
FUNCTION bool is_near(double x, double y) { return fabs(x - y) < larger(fabs(x), fabs(y)) * 0x3p-52; }

// A limit that is missed by a rounding error counts as reached.
FUNCTION double range_count(double first, double step, double limit) {
  if (step == 0 || (step > 0 ? limit < first : limit > first)) return 0;
  if (step > 0 ? first + step > limit : first + step < limit) return 1;
  const double steps = (limit - first + step) / step;
  const double count = floor(steps + smaller((floor(steps) + 1) * 0x3p-52, 0.5));
  if (is_near(first + (count - 1) * step, limit)) return count;
  if (is_near(first + (count - 2) * step, limit)) return count - 1;
  return is_near(first + count * step, limit) ? count + 1 : count;
}

FUNCTION double range_last(double first, double step, double limit, double count) {
  if (count <= 1) return first;
  const double last = first + (count - 1) * step;
  const double within = step > 0 ? smaller(last, limit) : larger(last, limit);
  return is_whole(first) && is_whole(step) ? rounded(within) : within;
}

// This subtracts, since adding 0 would turn a first element of -0 into 0.
FUNCTION double range_element(double first, double step, double last, double count, double k) {
  return k + 1 == count ? last : first - (0 - k * step);
}

// Random numbers come from SplitMix64 (Steele, Lea and Flood, 2014), whose state is a counter that is scrambled for
// each draw. So each iteration can derive a state of its own, wherever it runs.
FUNCTION unsigned long advanced(unsigned long state, unsigned long draws) {
  return state + draws * 0x9E3779B97F4A7C15UL;
}
FUNCTION unsigned long scrambled(unsigned long bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9UL;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBUL;
  return bits ^ (bits >> 31);
}
FUNCTION unsigned long derived_state(unsigned long seed, unsigned long number) {
  return scrambled(advanced(seed, number));
}
FUNCTION double fraction_from(unsigned long state) { return ((double)(scrambled(state) >> 12) + 0.5) * 0x1p-52; }
