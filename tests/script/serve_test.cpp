// Tests `octad serve` as a browser uses it.
#include <arpa/inet.h>
#include <doctest/doctest.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <thread>

#include "script/containing.hpp"
#include "support/shell.hpp"

namespace octad::test {
namespace {

/// A connection to this machine.
class Client {
 public:
  Client(int port, std::string_view request) {
    const sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}, {}};
    REQUIRE(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
    REQUIRE(send(socket_, request.data(), request.size(), MSG_NOSIGNAL) == std::ssize(request));
  }
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { close(socket_); }

  /// Reads until the reply contains `awaited` or has ended, and returns all of it so far.
  const std::string& reply(std::string_view awaited = "") {
    std::array<char, 65536> bytes{};
    for (ssize_t size = 1; size > 0 && (awaited.empty() || reply_.find(awaited) == std::string::npos);) {
      size = read(socket_, bytes.data(), bytes.size());
      reply_.append(bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    }
    return reply_;
  }

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM, 0);
  std::string reply_;
};

class Served {
 public:
  explicit Served(std::string_view options = "", std::string_view environment = "")
      : said_(
            popen(fmt::format("echo $$; exec env {} '{}/octad' serve --port 0 {}", environment, OCTAD_PROGRAMS, options)
                      .c_str(),
                  "r")) {
    REQUIRE(std::fscanf(said_, "%d Serving http://127.0.0.1:%d/", &process, &port) == 2);
  }
  Served(const Served&) = delete;
  Served& operator=(const Served&) = delete;
  ~Served() {
    kill(process, SIGTERM);
    CHECK(pclose(said_) == 0);
  }

  [[nodiscard]] std::string host() const { return fmt::format("Host: 127.0.0.1:{}\r\n", port); }
  [[nodiscard]] static std::string request(std::string_view code, std::string_view fields) {
    return fmt::format("POST /run HTTP/1.1\r\n{}Content-Length: {}\r\n\r\n{}", fields, code.size(), code);
  }
  [[nodiscard]] std::string ask(std::string_view text) const { return Client(port, text).reply(); }
  [[nodiscard]] std::string run(std::string_view code) const { return ask(request(code, host())); }

  int process = 0;
  int port = 0;

 private:
  std::FILE* said_;
};

TEST_CASE("the page needs nothing else, and its examples run") {
  const Served served("--seconds 300");
  const std::string page = served.ask("GET / HTTP/1.1\r\n" + served.host() + "\r\n");
  CHECK(page.starts_with("HTTP/1.1 200"));
  for (const char* const foreign : {"http:", "https:", " src=", "innerHTML"})
    CHECK(page.find(foreign) == std::string::npos);
  std::string replies;
  for (std::size_t start = 0; (start = page.find("<script type=\"text/plain\"", start)) != std::string::npos;) {
    start = page.find('\n', start) + 1;
    replies += served.run(page.substr(start, page.find("</script>", start) - start));
  }
  for (const char* const expected : {"2000000 of each", "pi is about 3.14", "####", "coefficients =", "<svg",
                                     "compile_seconds", "run_seconds", "line 3: dependence"})
    CHECK(replies.find(expected) != std::string::npos);
  CHECK(replies.find("\"failed\"") == replies.rfind("\"failed\""));
}

TEST_CASE("the server listens on 127.0.0.1 only, and says if it cannot") {
  const Served served;
  const Shell shell;
  CHECK(shell.output_of(
            fmt::format("awk '$4 == \"0A\" && $2 ~ /:{:04X}$/ {{ print $2 }}' /proc/net/tcp*", served.port)) ==
        fmt::format("{:08X}:{:04X}\n", htonl(INADDR_LOOPBACK), served.port));
  CHECK(shell.refusal_of(fmt::format("octad serve --port {}", served.port)) == Containing{"cannot listen"});
}

TEST_CASE("the server refuses a foreign host or origin, and a script over 1 MiB") {
  const Served served;
  const std::string port = std::to_string(served.port);
  const auto status_with = [&](const std::string& fields) {
    return served.ask(Served::request("", fields)).substr(9, 3);
  };
  CHECK(status_with(fmt::format("Host: localhost:{0}\r\nOrigin: http://localhost:{0}\r\n", port)) == "200");
  CHECK(status_with("") == "403");
  for (const char* const host : {"foreign.test", "127.0.0.1.foreign.test", "localhost.foreign.test"}) {
    CHECK(status_with(fmt::format("Host: {}:{}\r\n", host, port)) == "403");
    CHECK(status_with(fmt::format("{}Origin: http://{}:{}\r\n", served.host(), host, port)) == "403");
  }
  for (const char* const origin : {"null", "http://127.0.0.1:1", ""})
    CHECK(status_with(fmt::format("{}Origin: {}\r\n", served.host(), origin)) == "403");
  CHECK(served.ask("GET / HTTP/1.1\r\nHost: foreign.test\r\n\r\n").starts_with("HTTP/1.1 403"));
  CHECK(served.ask("GET /other HTTP/1.1\r\n" + served.host() + "\r\n").starts_with("HTTP/1.1 404"));
  CHECK(served.ask("\x01 nonsense\r\n\r\n").starts_with("HTTP/1.1 400"));
  CHECK(served.run(std::string(1 << 20, ' ')) == Containing{"finished"});
  CHECK(served.run(std::string((1 << 20) + 1, ' ')).starts_with("HTTP/1.1 413"));
}

TEST_CASE("a run is limited in time, memory and output") {
  CHECK(Served("--seconds 0.2").run("while true, end") == Containing{"it ran for over 0.2 s"});
  const Served served("--memory 32M --seconds 300");
  CHECK(served.run("\nx = ones(3000);") == Containing{"line 2: a 3000x3000 matrix is too large"});
  CHECK(served.run("x = sprintf('%999999c', ones(1, 1e4));").find("it took too much memory") != std::string::npos);
  const std::string flood = served.run("while true, printf('%999sé', ''); end");
  CHECK(flood.find("it printed over 1 MiB") != std::string::npos);
  CHECK(flood.size() < 1'200'000);
  CHECK(flood.find("\uFFFD") == std::string::npos);
}

TEST_CASE("a run that is stopped leaves no compiler behind") {
  const Shell shell;
  const std::string folder = shell.path();
  shell.write("compiler",
              fmt::format("#!/bin/sh\ntrap 'echo >{0}/ended' TERM\nsleep 100 &\necho >{0}/started\nwait\n", folder));
  shell.run("chmod +x compiler; mkfifo started ended");
  const Served served("--seconds 300", fmt::format("OCTAD_CXX={0}/compiler XDG_CACHE_HOME={0}", folder));
  {
    const Client client(served.port, Served::request("s = 0; parfor i = 1:1e7\ns += i;\nend", served.host()));
    REQUIRE(shell.run("timeout 60 cat started").status == 0);
  }
  CHECK(shell.run("timeout 60 cat ended").status == 0);
}

TEST_CASE("output comes as it is printed, and a run ends with its connection") {
  const Served served("--seconds 300");
  const std::string endless = Served::request("disp('<b>\"'); while true, end", served.host());
  {
    std::array<Client, 4> clients{
        {{served.port, endless}, {served.port, endless}, {served.port, endless}, {served.port, endless}}};
    for (Client& client : clients) CHECK(client.reply("}\n") == Containing{R"({"output":"<b>\"\n"})"});
    CHECK(served.run("1").starts_with("HTTP/1.1 503"));
  }
  while (served.run("1").starts_with("HTTP/1.1 503")) std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

}  // namespace
}  // namespace octad::test
