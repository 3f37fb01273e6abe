#include "mpi/mpi_network.hpp"

#include <array>
#include <octad/error.hpp>

namespace octad::detail {
namespace {

constexpr int tag = 0;

/// A length in bytes as an MPI count and type. A count is only an `int`, so a long message is described as one element
/// of a derived type.
class MpiLength {
 public:
  explicit MpiLength(std::size_t bytes) : count(static_cast<int>(bytes)) {
    constexpr std::size_t stride = std::size_t{1} << 24;
    if (bytes <= stride) return;
    MPI_Datatype one_stride = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(stride, MPI_BYTE, &one_stride);
    const std::array counts{static_cast<int>(bytes / stride), static_cast<int>(bytes % stride)};
    const std::array<MPI_Aint, 2> starts{0, static_cast<MPI_Aint>(bytes / stride * stride)};
    const std::array<MPI_Datatype, 2> types{one_stride, MPI_BYTE};
    MPI_Type_create_struct(2, counts.data(), starts.data(), types.data(), &type);
    MPI_Type_commit(&type);
    MPI_Type_free(&one_stride);
    count = 1;
  }
  MpiLength(const MpiLength&) = delete;
  MpiLength& operator=(const MpiLength&) = delete;
  ~MpiLength() {
    if (type != MPI_BYTE) MPI_Type_free(&type);
  }

  int count;
  MPI_Datatype type = MPI_BYTE;
};

struct Request final : Network::Transfer {
  explicit Request(std::size_t bytes) : length(bytes) {}

  bool done() override {
    int is_done = 0;
    MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    return is_done != 0;
  }

  MpiLength length;
  MPI_Request request = MPI_REQUEST_NULL;
};

bool is_true(int (*question)(int*)) {
  int answer = 0;
  question(&answer);
  return answer != 0;
}

void require_usable(MPI_Comm communicator) {
  if (!is_true(MPI_Initialized) || is_true(MPI_Finalized))
    throw Error("a cluster is made between MPI_Init and MPI_Finalize");
  int level = 0;
  MPI_Query_thread(&level);
  if (level < MPI_THREAD_SERIALIZED && !is_true(MPI_Is_thread_main))
    throw Error("with this level of thread support, a cluster is made on the thread that started MPI");
  int is_intercommunicator = 0;
  if (communicator != MPI_COMM_NULL) MPI_Comm_test_inter(communicator, &is_intercommunicator);
  if (communicator == MPI_COMM_NULL || is_intercommunicator != 0) throw Error("a cluster needs an intracommunicator");
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows MPI_Wait, but not MPI_Test.
class MpiNetwork final : public Network {
 public:
  explicit MpiNetwork(MPI_Comm given) {
    if (MPI_Comm_dup(given, &communicator_) != MPI_SUCCESS) throw Error("MPI cannot duplicate the communicator");
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(communicator_, &rank_);
    MPI_Comm_size(communicator_, &ranks_);
    MPI_Comm neighbours = MPI_COMM_NULL;
    MPI_Comm_split_type(communicator_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &neighbours);
    MPI_Allreduce(&rank_, &node_, 1, MPI_INT, MPI_MIN, neighbours);
    MPI_Comm_free(&neighbours);
  }
  MpiNetwork(const MpiNetwork&) = delete;
  MpiNetwork& operator=(const MpiNetwork&) = delete;
  ~MpiNetwork() override {
    if (!is_true(MPI_Finalized)) MPI_Comm_free(&communicator_);
  }

  [[nodiscard]] unsigned rank() const override { return static_cast<unsigned>(rank_); }
  [[nodiscard]] unsigned ranks() const override { return static_cast<unsigned>(ranks_); }
  [[nodiscard]] unsigned node() const override { return static_cast<unsigned>(node_); }

  Pending all_gather(std::span<const std::byte> own, std::span<std::byte> all) override {
    auto pending = std::make_unique<Request>(own.size());
    auto& [count, type] = pending->length;
    MPI_Iallgather(own.data(), count, type, all.data(), count, type, communicator_, &pending->request);
    return pending;
  }

  Pending send(unsigned to, std::span<const std::byte> message) override {
    auto pending = std::make_unique<Request>(message.size());
    auto& [count, type] = pending->length;
    MPI_Issend(message.data(), count, type, static_cast<int>(to), tag, communicator_, &pending->request);
    return pending;
  }

  std::optional<Arrival> probe(std::optional<unsigned> from) override {
    int found = 0;
    MPI_Status status;
    MPI_Iprobe(from ? static_cast<int>(*from) : MPI_ANY_SOURCE, tag, communicator_, &found, &status);
    if (found == 0) return std::nullopt;
    MPI_Count bytes = 0;
    MPI_Get_elements_x(&status, MPI_BYTE, &bytes);
    return Arrival{static_cast<unsigned>(status.MPI_SOURCE), static_cast<std::size_t>(bytes)};
  }

  Pending receive(unsigned from, std::span<std::byte> message) override {
    auto pending = std::make_unique<Request>(message.size());
    auto& [count, type] = pending->length;
    MPI_Irecv(message.data(), count, type, static_cast<int>(from), tag, communicator_, &pending->request);
    return pending;
  }

 private:
  void end_ranks() noexcept override { MPI_Abort(communicator_, 2); }

  MPI_Comm communicator_ = MPI_COMM_NULL;
  int rank_ = 0;
  int ranks_ = 1;
  int node_ = 0;
};
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

}  // namespace

std::unique_ptr<Network> mpi_network(MPI_Comm communicator) {
  require_usable(communicator);
  return std::make_unique<MpiNetwork>(communicator);
}

}  // namespace octad::detail
