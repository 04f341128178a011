#include "http/server.h"

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <deque>
#include <future>
#include <thread>

#include "base/address.h"
#include "base/error.h"
#include "base/logging.h"
#include "http/connection.h"

namespace actionlog {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

class Loop {
 public:
  explicit Loop(ServerContext& server) : context_{server} {}

  Executor executor() { return io_.get_executor(); }

  void start(std::unique_ptr<Handler> handler) {
    context_.handler = std::move(handler);
    sweep();
    thread_ = std::jthread([this] { io_.run(); });
  }

  // Any thread may call these two.
  void adopt(Socket socket, Budget::Share place) {
    asio::post(io_, [this, socket = std::move(socket), place = std::move(place)]() mutable {
      std::make_shared<Connection>(std::move(socket), context_, std::move(place))->start();
    });
  }
  void stop() {
    asio::post(io_, [this] {
      is_stopping_ = true;
      timer_.cancel();
    });
  }

  void join() { thread_.join(); }

 private:
  // The timer also keeps the loop running while requests wait for other threads.
  void sweep() {
    const SteadyTime now = std::chrono::steady_clock::now();
    for (Connection* connection : context_.connections) {
      if (is_stopping_) connection->wind_down(now);
      connection->close_if_overdue(now);
    }
    if (is_stopping_ && context_.connections.empty()) return;
    timer_.expires_after(is_stopping_ ? 10ms : 1s);
    timer_.async_wait([this](error_code) { sweep(); });
  }

  LoopContext context_;
  asio::io_context io_{1};
  asio::steady_timer timer_{io_};
  bool is_stopping_ = false;
  std::jthread thread_;
};

tcp::endpoint resolve(const Executor& executor, const std::string& address) {
  const HostAndPort split = split_host_and_port(address);
  if (!split.port)
    throw Error("cannot listen on \"{}\": write it as HOST:PORT, such as 127.0.0.1:8080", address);
  const auto found =
      tcp::resolver(executor).resolve(split.host.empty() ? "0.0.0.0" : split.host,
                                      std::to_string(*split.port), tcp::resolver::numeric_service);
  for (const auto& entry : found) {
    if (entry.endpoint().address().is_v4()) return entry;
  }
  return *found.begin();
}

}  // namespace

bool would_be_loopback(const std::string& address) {
  asio::io_context io;
  try {
    return resolve(io.get_executor(), address).address().is_loopback();
  } catch (const boost::system::system_error& error) {
    throw Error("cannot listen on {}: {}", address, error.code().message());
  }
}

class Server::State {
 public:
  State(ServerOptions options, Budget& in_flight)
      : options_(std::move(options)), context_{options_, in_flight} {
    for (std::size_t i = 0; i < options_.threads; ++i) loops_.emplace_back(context_);
    try {
      acceptor_.emplace(loops_[0].executor(), resolve(loops_[0].executor(), options_.address));
      endpoint = acceptor_->local_endpoint();
    } catch (const boost::system::system_error& error) {
      throw Error("cannot listen on {}: {}", options_.address, error.code().message());
    }
    pause_.emplace(loops_[0].executor());
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() { stop(); }

  void stop() {
    begin_drain();
    if (!std::exchange(is_started_, false)) return;
    // On the accepting loop, so that every socket it handed out is queued ahead of the stops.
    std::promise<void> closed;
    asio::post(loops_[0].executor(), [&] {
      acceptor_->close();
      pause_->cancel();
      closed.set_value();
    });
    closed.get_future().wait();
    for (Loop& loop : loops_) loop.stop();
    for (Loop& loop : loops_) loop.join();
  }

  void start(const std::function<std::unique_ptr<Handler>()>& make_handler) {
    accept();
    for (Loop& loop : loops_) loop.start(make_handler());
    is_started_ = true;
  }

  void begin_drain() { context_.is_draining = true; }

  tcp::endpoint endpoint;

 private:
  void accept() {
    Budget::Share place(context_.places);
    // At the cap, new connections wait in the kernel's backlog.
    if (!place.grow_to(1)) return accept_later("the cap on connections is reached");
    Loop& loop = loops_[accepted_++ % loops_.size()];
    acceptor_->async_accept(loop.executor(),
                            [this, &loop, place = std::move(place)](error_code error, Socket socket) mutable {
                              if (!acceptor_->is_open()) return;
                              if (error) return accept_later(error.message());
                              loop.adopt(std::move(socket), std::move(place));
                              accept();
                            });
  }

  void accept_later(std::string_view reason) {
    say(Level::warning, std::format("not accepting connections on {} for now: {}", options_.address, reason));
    pause_->expires_after(20ms);
    pause_->async_wait([this](error_code) {
      if (acceptor_->is_open()) accept();
    });
  }

  ServerOptions options_;
  ServerContext context_;
  std::deque<Loop> loops_;
  std::optional<tcp::acceptor> acceptor_;
  std::optional<asio::steady_timer> pause_;
  std::size_t accepted_ = 0;
  bool is_started_ = false;
};

Server::Server(ServerOptions options, Budget& in_flight)
    : state_(std::make_unique<State>(std::move(options), in_flight)) {}
Server::~Server() = default;

void Server::start(const std::function<std::unique_ptr<Handler>()>& make_handler) {
  state_->start(make_handler);
}
void Server::stop() { state_->stop(); }
void Server::begin_drain() { state_->begin_drain(); }
bool Server::is_loopback() const { return state_->endpoint.address().is_loopback(); }

std::string Server::address() const {
  const std::string host = state_->endpoint.address().to_string();
  return std::format("{}:{}", host.contains(':') ? "[" + host + "]" : host, state_->endpoint.port());
}

}  // namespace actionlog
