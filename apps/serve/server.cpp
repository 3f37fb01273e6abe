// `GET /` returns the page. `POST /run` takes a script, and answers with its events as they come; closing the
// connection stops the script. Each connection serves one request.
#include "serve/server.hpp"

#include <fmt/format.h>

#include <utility>  // Asio 1.74 needs this, but does not include it.
//
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <deque>
#include <memory>
#include <octad/error.hpp>
#include <optional>

#include "serve/limits.hpp"
#include "serve/run.hpp"

namespace octad::apps {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::string_view page =
#include "page.html.text"
    ;

/// Every reply has these header fields. They let the page load nothing from elsewhere, and let no other page frame it.
constexpr std::string_view common_fields =
    "Connection: close\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n"
    "Content-Security-Policy: default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src "
    "data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r\n";

struct Site {
  /// Only these two names are accepted, since any other may be one that an attacker's DNS points at this machine.
  [[nodiscard]] bool is_own(std::string_view scheme, std::string_view address) const {
    return std::ranges::any_of(std::array{"127.0.0.1", "localhost"}, [&](const char* host) {
      return address == fmt::format("{}{}:{}", scheme, host, port) ||
             (port == 80 && address == fmt::format("{}{}", scheme, host));
    });
  }

  const ServerOptions& options;
  std::uint16_t port = 0;
  std::size_t runs = 0;
};

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, Site& site) : socket_(std::move(socket)), site_(site) {}

  void start() {
    parser_.body_limit(serving::script_bytes);
    allow_client_time();
    http::async_read(socket_, received_, parser_, then(&Connection::on_request));
  }

 private:
  using Handler = std::function<void(error_code, std::size_t)>;

  /// A pipe from the script's process, with its read buffer.
  struct PipeSource {
    ScriptRun::Pipe pipe;
    asio::posix::stream_descriptor reader;
    std::vector<char> bytes = std::vector<char>(65536);
  };

  /// Makes a handler that calls `step`. Giving every handler one type keeps the compile time down.
  Handler then(void (Connection::*step)(error_code)) {
    return [self = shared_from_this(), step](error_code error, std::size_t) { ((*self).*step)(error); };
  }

  void after(std::chrono::milliseconds delay, void (Connection::*step)()) {
    timer_.expires_after(delay);
    timer_.async_wait([self = shared_from_this(), step](error_code error) {
      if (!error) ((*self).*step)();
    });
  }

  void allow_client_time() { after(serving::client_timeout, &Connection::hang_up); }

  void hang_up() {
    error_code ignored;
    socket_.close(ignored);
    if (run_) return run_->stop("its page has gone");
    timer_.cancel();
  }

  [[nodiscard]] bool is_foreign() const {
    const auto& request = parser_.get();
    const auto is_own = [&](http::field field, std::string_view scheme) {
      return request.count(field) == 1 && site_.is_own(scheme, {request[field].data(), request[field].size()});
    };
    return !is_own(http::field::host, "") ||
           (request.count(http::field::origin) != 0 && !is_own(http::field::origin, "http://"));
  }

  void on_request(error_code error) {
    const auto& request = parser_.get();
    discard_input({});
    if (error == http::error::body_limit) return reply(http::status::payload_too_large, "The script is over 1 MiB.\n");
    if (error) return reply(http::status::bad_request, "This is no HTTP request.\n");
    if (is_foreign()) return reply(http::status::forbidden, "Only this server's own page may use it.\n");
    const auto path = request.target().substr(0, request.target().find('?'));
    if (request.method() == http::verb::get && path == "/") return reply(http::status::ok, page, "text/html");
    if (request.method() != http::verb::post || path != "/run")
      return reply(http::status::not_found, "There is no such page.\n");
    if (site_.runs == serving::runs_at_once)
      return reply(http::status::service_unavailable, "Too many scripts are running.\n");
    try {
      start_run(request.body());
    } catch (const std::system_error& failure) {
      reply(http::status::internal_server_error, fmt::format("{}\n", failure.what()));
    }
  }

  /// Reading on after the request shows when the client has gone. Also, closing with unread input could lose the reply.
  void discard_input(error_code error) {
    if (error) return hang_up();
    socket_.async_read_some(asio::buffer(discarded_), then(&Connection::discard_input));
  }

  void send_header(http::status status, std::string_view type, std::string_view more_fields = "") {
    send(fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}; charset=utf-8\r\n{}{}\r\n", static_cast<int>(status),
                     std::string(http::obsolete_reason(status)), type, common_fields, more_fields));
  }

  void reply(http::status status, std::string_view body, std::string_view type = "text/plain") {
    send_header(status, type, fmt::format("Content-Length: {}\r\n", body.size()));
    send(body);
  }

  void send(std::string_view bytes) {
    unsent_ += bytes;
    if (sending_.empty()) on_sent({});
  }

  /// The reply ends when nothing is left to send, and no run can add to it.
  void on_sent(error_code error) {
    if (error) return hang_up();
    sending_ = std::exchange(unsent_, {});
    if (!sending_.empty()) return asio::async_write(socket_, asio::buffer(sending_), then(&Connection::on_sent));
    if (!run_) socket_.shutdown(tcp::socket::shutdown_send, error);
  }

  void start_run(std::string_view script) {
    run_ = std::make_unique<ScriptRun>(script, site_.options);
    ++site_.runs;
    send_header(http::status::ok, "application/x-ndjson");
    for (const auto pipe : {ScriptRun::output, ScriptRun::errors, ScriptRun::report})
      forward_pipe(sources_.emplace_back(PipeSource{pipe, {socket_.get_executor(), run_->release(pipe)}}));
    supervise();
  }

  void supervise() {
    if (!run_) return;
    run_->enforce_limits();
    after(serving::check_interval, &Connection::supervise);
  }

  void forward_pipe(PipeSource& source) {
    source.reader.async_read_some(asio::buffer(source.bytes),
                                  Handler([self = shared_from_this(), &source](error_code error, std::size_t size) {
                                    if (error) return self->on_source_end();
                                    self->send(self->run_->take(source.pipe, {source.bytes.data(), size}));
                                    self->forward_pipe(source);
                                  }));
  }

  void on_source_end() {
    if (++ended_sources_ < sources_.size()) return;
    const std::string events = std::exchange(run_, nullptr)->finish();
    --site_.runs;
    socket_.is_open() ? allow_client_time() : hang_up();
    send(events);
  }

  tcp::socket socket_;
  Site& site_;
  asio::steady_timer timer_{socket_.get_executor()};
  boost::beast::flat_buffer received_;
  http::request_parser<http::string_body> parser_;
  std::array<char, 4096> discarded_{};
  std::string unsent_;
  std::string sending_;
  std::unique_ptr<ScriptRun> run_;
  std::deque<PipeSource> sources_;
  std::size_t ended_sources_ = 0;
};

class Server {
 public:
  explicit Server(const ServerOptions& options) : site_{options} {
    try {
      acceptor_ = {events_, {asio::ip::address_v4::loopback(), options.port}};
    } catch (const boost::system::system_error& error) {
      throw Error(fmt::format("cannot listen on port {}: {}", options.port, error.code().message()));
    }
    site_.port = acceptor_.local_endpoint().port();
    signals_.async_wait([this](error_code, int) { events_.stop(); });
  }

  [[nodiscard]] std::string address() const { return fmt::format("http://127.0.0.1:{}/", site_.port); }

  void run() {
    accept();
    events_.run();
  }

 private:
  /// After a failure, such as a lack of descriptors, trying again at once would spin.
  void accept() {
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      if (!error) std::make_shared<Connection>(std::move(socket), site_)->start();
      pause_.expires_after(serving::check_interval * (error ? 1 : 0));
      pause_.async_wait([this](error_code) { accept(); });
    });
  }

  Site site_;
  asio::io_context events_{1};
  tcp::acceptor acceptor_{events_};
  asio::signal_set signals_{events_, SIGINT, SIGTERM};
  asio::steady_timer pause_{events_};
};

}  // namespace

void serve(const ServerOptions& options, const std::function<void(std::string_view)>& announce) {
  Server server(options);
  announce(server.address());
  server.run();
}

}  // namespace octad::apps
