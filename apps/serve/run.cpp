#include "serve/run.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <system_error>
#include <utility>

#include "serve/limits.hpp"

namespace octad::apps {
namespace {

template <class Number>
Number checked(Number result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot start a run");
  return result;
}

/// Runs in the child, and replaces it with `octad script`. The child is killed when the server ends, however that
/// happens. It gets `descriptors` as 0 to 3, and no others.
[[noreturn]] void exec_script(const std::array<int, 4>& descriptors, const ServerOptions& options, pid_t server) {
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != server || setsid() < 0) _exit(2);
  for (int number = 0; const int descriptor : descriptors) dup2(descriptor, number++);
  closefrom(static_cast<int>(descriptors.size()));
  execl("/proc/self/exe", "octad", "script", "--report", "/dev/fd/3", "--memory",
        std::to_string(options.memory).c_str(), "--backend", std::string(options.backend).c_str(), nullptr);
  _exit(2);
}

/// Ends what a killed script has left running. A compiler has a process group of its own, and removes its temporary
/// files on SIGTERM.
void terminate_session(pid_t session) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    pid_t process = 0;
    std::from_chars(name.data(), name.data() + name.size(), process);
    const pid_t group = process > 0 ? getpgid(process) : -1;
    if (group > 1 && getsid(process) == session) killpg(group, SIGTERM);
  }
}

/// The length of the text, leaving out a last UTF-8 character whose remaining bytes have not come yet.
std::size_t whole_characters(std::string_view text) {
  for (std::size_t back = 1; back <= std::min<std::size_t>(text.size(), 3); ++back) {
    const auto length = static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(text[text.size() - back])));
    if (length != 1) return length > back ? text.size() - back : text.size();
  }
  return text.size();
}

std::string line_of(const nlohmann::ordered_json& event) {
  return event.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace

ScriptRun::File::~File() {
  if (descriptor >= 0) close(descriptor);
}

ScriptRun::ScriptRun(std::string_view script, const ServerOptions& options) : options_(options) {
  File input;
  input.descriptor = checked(memfd_create("script", 0));
  for (std::size_t done = 0; done < script.size();) {
    done += static_cast<std::size_t>(
        checked(pwrite(input.descriptor, script.data() + done, script.size() - done, static_cast<off_t>(done))));
  }
  std::array<File, pipes> writers;
  for (std::size_t i = 0; i < pipes; ++i) {
    std::array<int, 2> ends{};
    checked(pipe(ends.data()));
    readers_.at(i).descriptor = ends[0];
    writers.at(i).descriptor = ends[1];
  }
  const pid_t server = getpid();
  child_ = checked(fork());
  if (child_ == 0)
    exec_script({input.descriptor, writers[output].descriptor, writers[errors].descriptor, writers[report].descriptor},
                options, server);
}

ScriptRun::~ScriptRun() {
  if (child_ < 0) return;
  kill(child_, SIGKILL);
  wait();
}

int ScriptRun::release(Pipe pipe) { return std::exchange(readers_.at(pipe).descriptor, -1); }

std::string ScriptRun::take(Pipe pipe, std::string_view bytes) {
  std::string& unsent = unsent_.at(pipe);
  const std::size_t room = pipe == report ? serving::report_bytes - unsent.size() : serving::text_bytes - text_bytes_;
  if (bytes.size() > room) stop(pipe == report ? "its plots were too large" : "it printed over 1 MiB");
  unsent += bytes.substr(0, room);
  if (pipe == report) return "";
  text_bytes_ += std::min(bytes.size(), room);
  return text_event(pipe, whole_characters(unsent));
}

std::string ScriptRun::text_event(Pipe pipe, std::size_t size) {
  if (size == 0) return "";
  const std::string text = unsent_.at(pipe).substr(0, size);
  unsent_.at(pipe).erase(0, size);
  return line_of({{pipe == output ? "output" : "errors", text}});
}

// The script itself refuses a matrix beyond its limit, and this check covers all other memory. Unlike a limit on
// address space, it does not count what libraries merely reserve.
void ScriptRun::enforce_limits() {
  if (std::chrono::steady_clock::now() - start_ > std::chrono::duration<double>(options_.seconds))
    stop(fmt::format("it ran for over {} s", options_.seconds));
  const std::size_t resident = resident_bytes();
  if (resident > serving::spare_memory && resident - serving::spare_memory > options_.memory)
    stop("it took too much memory");
}

std::size_t ScriptRun::resident_bytes() const {
  std::size_t reserved = 0;
  std::size_t resident = 0;
  std::ifstream(fmt::format("/proc/{}/statm", child_)) >> reserved >> resident;
  return resident * static_cast<std::size_t>(getpagesize());
}

void ScriptRun::stop(std::string why) {
  if (child_ < 0 || !why_stopped_.empty()) return;
  why_stopped_ = std::move(why);
  kill(child_, SIGKILL);
}

int ScriptRun::wait() {
  // Until the child is reaped, no other session can have its number.
  siginfo_t end{};
  while (waitid(P_PID, static_cast<id_t>(child_), &end, WEXITED | WNOWAIT) < 0 && errno == EINTR) continue;
  if (end.si_code != CLD_EXITED) terminate_session(child_);
  int status = 0;
  while (waitpid(child_, &status, 0) < 0 && errno == EINTR) continue;
  child_ = -1;
  return status;
}

std::string ScriptRun::finish() {
  const int status = wait();
  if (why_stopped_.empty() && WIFSIGNALED(status)) why_stopped_ = fmt::format("it got signal {}", WTERMSIG(status));
  nlohmann::ordered_json end{{"end", status == 0 ? "finished" : "failed"}};
  if (!why_stopped_.empty()) end = {{"end", "stopped"}, {"why", why_stopped_}};
  if (auto told = nlohmann::ordered_json::parse(unsent_[report], nullptr, false); told.is_object())
    end["report"] = std::move(told);
  return text_event(output, unsent_[output].size()) + text_event(errors, unsent_[errors].size()) + line_of(end);
}

}  // namespace octad::apps
