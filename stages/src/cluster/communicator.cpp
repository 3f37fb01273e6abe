#include "cluster/communicator.hpp"

#include <algorithm>
#include <octad/detail/out_of_memory.hpp>
#include <octad/error.hpp>
#include <utility>

#include "cluster/backoff.hpp"
#include "cpu/node_share.hpp"
#include "runtime/engine.hpp"

namespace octad::detail {
namespace {

/// The returned text is valid for as long as the exception lives.
std::string_view message_of(const std::exception_ptr& failure) noexcept {
  try {
    std::rethrow_exception(failure);
  } catch (const UsersFailure&) {
    return "out of memory";
  } catch (const std::bad_alloc&) {
    return "out of memory";
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "another rank threw what is no std::exception";
  }
}

}  // namespace

Communicator::Communicator(std::unique_ptr<Network> network, const RuntimeOptions& options)
    : network_(std::move(network)) {
  together([&] { runtime_ = std::make_unique<Runtime>(ranks() == 1 ? options : with_share_of_node(options)); });
}

// Divides the CPUs among the ranks of one machine that may run on exactly the same ones. A launcher binds ranks to
// equal or to disjoint sets, so partial overlaps are left to the operating system.
RuntimeOptions Communicator::with_share_of_node(const RuntimeOptions& options) {
  const std::vector<unsigned> cpus = allowed_cpus();
  std::vector<unsigned> place = cpus;
  place.push_back(network_->node());
  const auto places = all_gather(place);
  ranks_on_node_ =
      static_cast<unsigned>(std::ranges::count(places, place.back(), [](const auto& other) { return other.back(); }));
  const auto sharers = [&](unsigned below) {
    return static_cast<unsigned>(std::ranges::count(std::span(places).first(below), place));
  };
  return with_share_of(cpus, sharers(rank()), sharers(ranks()), options);
}

void Communicator::together(FunctionRef<void()> work) {
  if (std::this_thread::get_id() != thread_ ||
      (runtime_ && engine_of(*runtime_).scheduler()->current_worker() != nullptr))
    throw Error("a cluster is used only by the thread that made it, and not from inside a job");
  if (is_alone_) throw Error("the function that `gather` calls cannot use the cluster");
  if (ranks() == 1) return work();
  std::exception_ptr failure;
  ++depth_;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  synchronise(depth_--, std::as_bytes(std::span(failure ? message_of(failure) : "")), failure);
}

void Communicator::run_alone(FunctionRef<void()> work) {
  is_alone_ = true;
  const std::unique_ptr<bool, void (*)(bool*)> until_return(&is_alone_, [](bool* flag) { *flag = false; });
  work();
}

std::vector<std::string> Communicator::synchronise(unsigned depth, std::span<const std::byte> bytes,
                                                   const std::exception_ptr& failure) {
  for (;;) {
    std::vector<std::string> payloads = exchange_statuses({depth, failure ? 1U : 0U, bytes.size()}, bytes);
    const auto [outermost, innermost] = std::ranges::minmax_element(statuses_, {}, &RankStatus::depth);
    const bool in_step = outermost->depth == innermost->depth;
    // The ranks that are deeper are about to throw, and will then catch up.
    if (!in_step && depth == outermost->depth) continue;
    if (failure) std::rethrow_exception(failure);
    const auto failed = std::ranges::find(statuses_, 1U, &RankStatus::has_failed);
    if (failed != statuses_.end()) throw Error(payloads[static_cast<std::size_t>(failed - statuses_.begin())]);
    if (in_step) return payloads;
    throw Error("rank " + std::to_string(outermost - statuses_.begin()) + " left out a call that other ranks made");
  }
}

std::vector<std::string> Communicator::exchange_statuses(const RankStatus& own,
                                                         std::span<const std::byte> bytes) noexcept {
  try {
    statuses_.resize(ranks());
    all_gather_bytes(std::as_bytes(std::span(&own, 1)), std::as_writable_bytes(std::span(statuses_)));
    const std::size_t longest = std::ranges::max(statuses_, {}, &RankStatus::bytes).bytes;
    std::vector<std::byte> padded(bytes.begin(), bytes.end());
    padded.resize(longest);
    std::string all(longest * ranks(), '\0');
    if (longest != 0) all_gather_bytes(padded, std::as_writable_bytes(std::span(all)));
    std::vector<std::string> payloads;
    payloads.reserve(ranks());
    for (const RankStatus& status : statuses_) payloads.push_back(all.substr(payloads.size() * longest, status.bytes));
    return payloads;
  } catch (...) {
    network_->abort();
  }
}

void Communicator::all_gather_bytes(std::span<const std::byte> own, std::span<std::byte> all) {
  const Network::Pending pending = network_->all_gather(own, all);
  for (const Backoff backoff; !pending->done();) backoff.wait();
}

}  // namespace octad::detail
