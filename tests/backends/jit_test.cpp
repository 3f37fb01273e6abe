#include "jit/jit.hpp"

#include <doctest/doctest.h>

#include <atomic>
#include <octad/error.hpp>
#include <thread>
#include <vector>

#include "support/folder.hpp"

namespace octad::test {
namespace {

/// A stand-in compiler, whose binary is its version, the options and the source.
struct FakeCompiler final : detail::Compiler {
  struct Built final : detail::Module {
    explicit Built(std::string_view made) : bytes(made) {}
    [[nodiscard]] std::string binary() const override { return bytes; }
    std::string bytes;
  };

  [[nodiscard]] std::string identity() const override { return version; }

  std::shared_ptr<detail::Module> compile(const std::string& source, const std::string& options) override {
    ++compiles;
    if (source.empty()) throw Error("line 1: nothing");
    return std::make_shared<Built>(version + options + source);
  }

  std::shared_ptr<detail::Module> load(std::string_view binary) override {
    if (rejects) throw Error("not for this driver");
    return std::make_shared<Built>(binary);
  }

  std::string version = "1";
  bool rejects = false;
  std::atomic<int> compiles = 0;
};

struct CachedCompiler : Folder {
  /// Loads with a fresh `Jit`, as a new process would.
  std::string build(const std::string& source, const std::string& options = "-O") {
    return detail::Jit(compiler, detail::CodeCache(cache)).build(source, options)->binary();
  }

  FakeCompiler compiler;
  std::filesystem::path cache = path() / "deep/cache";
};

TEST_CASE_FIXTURE(CachedCompiler, "code is compiled once for each source, options and compiler") {
  for (int round = 0; round < 2; ++round) {
    compiler.version = '1';
    CHECK(build("a") == "1-Oa");
    CHECK(build("b") == "1-Ob");
    CHECK(build("a", "-g") == "1-ga");
    compiler.version = '2';
    CHECK(build("a") == "2-Oa");
  }
  CHECK(compiler.compiles == 4);
  CHECK(std::filesystem::status(cache).permissions() == std::filesystem::perms::owner_all);
  CHECK_THROWS_WITH(build(""), "line 1: nothing");
}

TEST_CASE_FIXTURE(CachedCompiler, "an entry that is cut short or changed anywhere is built again, once") {
  build("source");
  const std::string name = std::filesystem::directory_iterator(cache)->path();
  const std::string whole = read(name);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 1;
    for (const std::string& damaged : {changed, whole.substr(0, at), whole + whole[at]}) {
      write(name, damaged);
      compiler.compiles = 0;
      CHECK(build("source") + build("source") == "1-Osource1-Osource");
      CHECK(compiler.compiles == 1);
    }
  }
}

TEST_CASE_FIXTURE(CachedCompiler, "a binary that the driver refuses is built again") {
  build("a");
  compiler.rejects = true;
  CHECK(build("a") == "1-Oa");
  CHECK(compiler.compiles == 2);
}

TEST_CASE_FIXTURE(CachedCompiler, "a cache that others can write to, or that cannot be made, is done without") {
  build("a");
  std::filesystem::permissions(cache, std::filesystem::perms::all);
  for (const std::filesystem::path& folder : {cache, write("file", "") / "cache", std::filesystem::path()}) {
    cache = folder;
    compiler.compiles = 0;
    CHECK(build("a") + build("a") == "1-Oa1-Oa");
    CHECK(compiler.compiles == 2);
  }
}

TEST_CASE("a reader finds a whole value or none, while others write") {
  const Folder folder;
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> users;
  for (const char letter : {'a', 'b', 'c', 'd'}) {
    users.emplace_back([&, letter] {
      const detail::CodeCache cache(folder.path());
      for (int round = 0; round < 100; ++round) {
        cache.store("key", std::string(50'000, letter));
        if (const auto found = cache.find("key")) wrong += *found != std::string(50'000, found->at(0));
      }
    });
  }
  users.clear();
  CHECK(wrong == 0);
  CHECK(detail::CodeCache(folder.path()).find("key").has_value());
}

TEST_CASE("a full cache drops what was used longest ago") {
  const Folder folder;
  const detail::CodeCache cache(folder.path(), 2500);
  const std::string value(1000, 'v');
  cache.store("first", value);
  cache.store("second", value);
  for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
    std::filesystem::last_write_time(entry, entry.last_write_time() - std::chrono::hours(1));
  CHECK(cache.find("first") == value);
  cache.store("third", value);
  CHECK(cache.find("first") == value);
  CHECK_FALSE(cache.find("second").has_value());
}

}  // namespace
}  // namespace octad::test
