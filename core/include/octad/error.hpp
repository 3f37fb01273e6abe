// The library's exceptions.
//
//     try {
//       octad::run(runtime, job, octad::file_lines("missing.txt"));
//     } catch (const octad::Error& error) {
//       std::cerr << error.what();  // missing.txt: No such file or directory
//     }
#pragma once

#include <stdexcept>

namespace octad {

/// Every failure that is the library's own. Exceptions from user code are rethrown as they are.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The work was cancelled before it finished.
class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled") {}
};

}  // namespace octad
