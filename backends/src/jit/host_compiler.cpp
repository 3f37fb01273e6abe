#include "jit/host_compiler.hpp"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <fstream>

#include "os/process.hpp"

namespace octad::detail {
namespace {

bool is_program(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

// Relative folders on the PATH are skipped, since they would let the owner of the current folder choose what is run.
std::filesystem::path find_on_path(const std::string& name) {
  if (name.starts_with('/')) return is_program(name) ? name : "";
  const char* const path = secure_getenv("PATH");
  for (const std::filesystem::path folder : words_of(path != nullptr ? path : "", ':')) {
    if (folder.is_absolute() && is_program(folder / name)) return folder / name;
  }
  return {};
}

std::string describe_program(const std::filesystem::path& program) {
  struct stat file {};
  stat(program.c_str(), &file);
  return program.string() + ' ' + std::to_string(file.st_size) + ' ' + std::to_string(file.st_mtime) + '\n';
}

std::string describe_machine() {
  std::string text(64, '\0');
  confstr(_CS_GNU_LIBC_VERSION, text.data(), text.size());
  text.resize(text.find('\0'));
  std::ifstream cpus("/proc/cpuinfo");
  for (std::string line; std::getline(cpus, line) && !line.empty();) {
    for (const std::string_view field : {"model", "flags", "Features", "CPU part", "isa"}) {
      if (line.starts_with(field)) text.append("\n").append(line);
    }
  }
  return text;
}

// dlopen identifies a library by its path, and descriptor numbers are soon reused. So each call spells the path in a
// new way, with a counter written in "./" and ".//".
std::string unused_path_of(const MemoryFile& file) {
  static std::atomic<std::uint64_t> spellings = 0;
  std::string path = "/proc/self/fd/";
  for (std::uint64_t bits = ++spellings; bits != 0; bits /= 2) path += bits % 2 == 0 ? "./" : ".//";
  return path.append(std::to_string(file.descriptor()));
}

}  // namespace

HostModule::HostModule(std::string_view binary) : binary_(binary) {
  const MemoryFile file(binary);
  library_ = dlopen(unused_path_of(file).c_str(), RTLD_NOW | RTLD_LOCAL);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): each thread has its own dlerror text.
  if (library_ == nullptr) throw Error(std::string("cannot load compiled code: ") + dlerror());
}

HostModule::~HostModule() { dlclose(library_); }

void* HostModule::address_of(const std::string& name) const {
  void* const address = dlsym(library_, name.c_str());
  if (address == nullptr) throw Error("the compiled code has no " + name);
  return address;
}

std::filesystem::path HostCompiler::usual_program() {
  if (const char* const chosen = secure_getenv("OCTAD_CXX")) return find_on_path(chosen);
  for (const char* const name : {"c++", "g++", "clang++"}) {
    if (std::filesystem::path found = find_on_path(name); !found.empty()) return found;
  }
  return {};
}

HostCompiler::HostCompiler(std::filesystem::path program)
    : program_(std::move(program)), identity_(describe_program(program_) + describe_machine()) {}

std::shared_ptr<Module> HostCompiler::compile(const std::string& source, const std::string& options) {
  if (!available()) throw Error("there is no C++ compiler on the PATH");
  std::vector<std::string> command = words_of("-shared -fPIC -pipe -x c++ - -o /proc/self/fd/3 " + options, ' ');
  command.insert(command.begin(), program_);
  const MemoryFile input(source);
  const MemoryFile log;
  const MemoryFile output;
  const bool succeeded = run_process(command, std::array{&input, &log, &log, &output});
  const std::string binary = output.contents();
  if (!succeeded || binary.empty()) throw Error(program_.string() + " cannot compile the code:\n" + log.contents());
  return load(binary);
}

}  // namespace octad::detail
