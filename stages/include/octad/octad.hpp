// The whole library, but for <octad/asio.hpp>, <octad/cluster.hpp> and the optional components.
#pragma once

#include <octad/error.hpp>
#include <octad/exact_sum.hpp>
#include <octad/handle.hpp>
#include <octad/inputs.hpp>
#include <octad/jobs.hpp>
#include <octad/lines.hpp>
#include <octad/loops.hpp>
#include <octad/options.hpp>
#include <octad/portable.hpp>
#include <octad/result.hpp>
#include <octad/run.hpp>
#include <octad/runtime.hpp>
#include <octad/sort.hpp>
#include <octad/source.hpp>
#include <octad/stats.hpp>
#include <octad/tasks.hpp>
#include <octad/trace.hpp>
