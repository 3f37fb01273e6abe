// The whole library, except for <octad/asio.hpp>, <octad/cluster.hpp>, <octad/stream.hpp> and the optional components.
//
//     octad::Runtime runtime;
//     const auto count = octad::map_reduce<std::string_view, int>(
//         [](std::string_view line, auto& emit) { emit(line, 1); }, std::plus<>{});
//     for (const auto& [line, times] : octad::run(runtime, count, octad::file_lines("log.txt"))) use(line, times);
#pragma once

#include <octad/compare.hpp>
#include <octad/error.hpp>
#include <octad/exact_sum.hpp>
#include <octad/handle.hpp>
#include <octad/inputs.hpp>
#include <octad/jobs.hpp>
#include <octad/kept.hpp>
#include <octad/lines.hpp>
#include <octad/loops.hpp>
#include <octad/native.hpp>
#include <octad/options.hpp>
#include <octad/padded_view.hpp>
#include <octad/per_worker.hpp>
#include <octad/pipeline.hpp>
#include <octad/portable.hpp>
#include <octad/result.hpp>
#include <octad/run.hpp>
#include <octad/runtime.hpp>
#include <octad/scan.hpp>
#include <octad/sort.hpp>
#include <octad/source.hpp>
#include <octad/stable_sort.hpp>
#include <octad/stats.hpp>
#include <octad/tasks.hpp>
#include <octad/trace.hpp>
