#include <iostream>
#include <octad/asio.hpp>
// After it, since Asio 1.74 needs <utility> first.
#include <boost/asio.hpp>

namespace asio = boost::asio;
using Socket = asio::local::stream_protocol::socket;

namespace {

// Answers each line N with the number of primes below N. While a job runs, this thread is free to serve other clients.
asio::awaitable<void> serve(octad::Runtime& runtime, Socket client) {
  const auto primes = octad::map_only<std::size_t, bool>([](std::size_t number, auto& emit) {
    std::size_t divisor = 2;
    while (divisor * divisor <= number && number % divisor != 0) ++divisor;
    if (number >= 2 && divisor * divisor > number) emit(number, true);
  });
  for (std::string requests;;) {  // Until a read throws, when the client has gone.
    const std::size_t size =
        co_await asio::async_read_until(client, asio::dynamic_buffer(requests), '\n', asio::use_awaitable);
    const auto numbers = octad::indices(std::stoull(requests));
    requests.erase(0, size);
    const auto found = co_await octad::async_run(runtime, primes, numbers, {}, asio::use_awaitable);
    const std::string answer = std::to_string(found.size()) + '\n';
    co_await asio::async_write(client, asio::buffer(answer), asio::use_awaitable);
  }
}

}  // namespace

int main() {
  octad::Runtime runtime;
  asio::io_context io;
  Socket client(io);
  Socket connection(io);
  asio::local::connect_pair(client, connection);  // A real service would accept its connections.
  asio::co_spawn(io, serve(runtime, std::move(connection)), asio::detached);

  asio::write(client, asio::buffer(std::string_view("100\n100000\n")));
  client.shutdown(Socket::shutdown_send);
  std::string answers;
  asio::async_read(client, asio::dynamic_buffer(answers),
                   [&](const auto& /*end*/, std::size_t /*size*/) { std::cout << answers; });
  io.run();
}
