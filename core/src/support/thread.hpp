#pragma once

#include <pthread.h>

#include <octad/error.hpp>
#include <string>
#include <system_error>
#include <thread>
#include <utility>

namespace octad::detail {

/// Starts a thread with a name, for `top` and debuggers.
template <class Body>
std::thread start_thread(const std::string& name, Body body) {
  try {
    return std::thread([name, body = std::move(body)] {
      pthread_setname_np(pthread_self(), name.c_str());
      body();
    });
  } catch (const std::system_error& error) {
    throw Error("cannot start a thread (too little memory, or too many threads): " + error.code().message());
  }
}

}  // namespace octad::detail
