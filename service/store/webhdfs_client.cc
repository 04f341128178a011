#include "store/webhdfs_client.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <thread>

#include "base/address.h"
#include "base/clock.h"
#include "store/file_system.h"

namespace actionlog {
namespace {

// A failover leaves a moment with no active NameNode, so all are asked again for about this long.
constexpr auto failover_wait_max = 3s;
constexpr auto failover_pause = 250ms;

// The form in which a NameNode prints a token is URL-safe Base64, which is never this short.
constexpr std::size_t token_length_min = 20;

bool is_token_character(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '-' || byte == '_';
}

// Read for each request, so that it can be replaced before it expires.
std::string read_token(const std::string& file) {
  std::string token;
  try {
    token = real_file_system().open_to_read(file)->read_all();
  } catch (const Error& error) {
    throw Error("no HDFS token: {}", error.what());  // Not NotFound, which would mean a file of the lake.
  }
  token.erase(token.find_last_not_of(" \r\n=") + 1);
  if (token.size() < token_length_min || !std::ranges::all_of(token, is_token_character)) {
    throw Error("the HDFS token file {} must hold only the urlString that GETDELEGATIONTOKEN returns", file);
  }
  return token;
}

// Servers quote requests in their errors. Going by shape also hides a token that has been replaced
// since, and one that the NameNode issued for a redirect.
std::string without_tokens(std::string_view text, std::string_view known_path) {
  std::string safe;
  const auto same_kind = [](char left, char right) {
    return is_token_character(left) == is_token_character(right);
  };
  for (const auto run : text | std::views::chunk_by(same_kind)) {
    const std::string_view word(run);
    const bool may_be_token = word.size() >= token_length_min && is_token_character(word.front()) &&
                              !word.ends_with("Exception") && !known_path.contains(word);
    safe += may_be_token ? "[hidden]" : word;
  }
  return safe;
}

// The Java exception in an error's body. Both parts are empty if the body is something else.
struct Refusal {
  std::string exception;
  std::string message;

  explicit Refusal(const HttpReply& reply) {
    if (reply.status < 400) return;
    const auto body = nlohmann::json::parse(reply.body, nullptr, /*allow_exceptions=*/false);
    const auto text = [&](const char* name) {
      const auto where = nlohmann::json::json_pointer("/RemoteException") / name;
      return body.contains(where) && body[where].is_string() ? body[where].get<std::string>() : "";
    };
    exception = text("exception");
    message = text("message");
    message.resize(std::min(message.size(), message.find('\n')));  // A stack trace may follow.
  }

  bool asks_for_another_name_node() const {
    // A standby that is given a token wraps its refusal in a SecurityException.
    return exception == "StandbyException" || exception == "RetriableException" ||
           exception == "ObserverRetryOnActiveException" ||
           (exception == "SecurityException" && message.contains("StandbyException"));
  }
};

}  // namespace

WebHdfsClient::WebHdfsClient(const Address& address, const StoreOptions& options)
    : address_(address),
      options_(options),
      http_scheme_(address.scheme == "swebhdfs" ? "https://" : "http://") {
  for (const auto piece : address.authority | std::views::split(',')) {
    const std::string_view node(piece);
    if (const HostAndPort split = split_host_and_port(node); split.host.empty() || !split.port) {
      throw Error("the NameNode \"{}\" must be HOST:PORT, with the port of its web interface", node);
    }
    name_nodes_.emplace_back(node);
  }
  if (!options.hdfs_token_file.empty()) read_token(options.hdfs_token_file);
}

std::string WebHdfsClient::send(const WebHdfsCall& call) {
  for (FailedUrls failed;;) {
    HttpReply reply = ask_avoiding(call, failed);
    try {
      if (!reply.redirect.empty()) reply = http_.request(call.method, reply.redirect);
    } catch (const Unreachable& error) {
      failed.push_back(reply.redirect);
      if (failed.size() < data_node_tries) continue;
      fail(call, std::format("the DataNode is unreachable ({})", error.what()));
    }
    check(call, reply);
    return std::move(reply.body);
  }
}

std::string WebHdfsClient::locate(const WebHdfsCall& call, const FailedUrls& failed) {
  const HttpReply reply = ask_avoiding(call, failed);
  if (!reply.redirect.empty()) return reply.redirect;
  check(call, reply);
  fail(call, "the NameNode named no DataNode");
}

void WebHdfsClient::check(const WebHdfsCall& call, const HttpReply& reply) const {
  if (reply.status >= 200 && reply.status < 300) return;
  const Refusal refusal(reply);
  // A bare 404 is not enough: any web server on the wrong port would look like an empty lake.
  if (refusal.exception == "FileNotFoundException") throw NotFound("{}", message(call, "it does not exist"));
  if (refusal.exception == "FileAlreadyExistsException")
    throw AlreadyExists("{}", message(call, "it exists"));

  std::string said = std::format("HTTP {}", reply.status);
  if (!refusal.exception.empty()) {
    said += without_tokens(std::format(" {}: {}", refusal.exception, refusal.message),
                           join_path(address_.path, call.path));
  }
  // WebHDFS answers 403 to any IOException.
  const bool denied = reply.status == 401 || (reply.status == 403 && refusal.exception.empty()) ||
                      refusal.exception == "AccessControlException" ||
                      refusal.exception == "SecurityException" || refusal.exception == "InvalidToken";
  if (denied) throw Denied("{}", message(call, std::format("access is denied ({})", said)));
  fail(call, said);
}

void WebHdfsClient::fail(const WebHdfsCall& call, std::string_view cause) const {
  throw Error("{}", message(call, cause));
}

std::string WebHdfsClient::encoded_path(std::string_view path) const {
  return "/" + url_encoded(join_path(address_.path, path));
}

// A NameNode names the nearest DataNode, also for the ten minutes that it takes to notice its death.
HttpReply WebHdfsClient::ask_avoiding(const WebHdfsCall& call, const FailedUrls& failed) {
  std::string addresses;  // It does not know them by their host names.
  for (const std::string& url : failed) {
    if (const auto address = ipv4_address_of(url)) addresses += (addresses.empty() ? "" : ",") + *address;
  }
  if (!addresses.empty()) {
    WebHdfsCall elsewhere = call;
    elsewhere.query += "&excludedatanodes=" + addresses;
    if (HttpReply reply = ask_name_node(elsewhere); !reply.redirect.empty()) return reply;
  }
  return ask_name_node(call);  // Also if there is no other.
}

HttpReply WebHdfsClient::ask_name_node(const WebHdfsCall& call) {
  std::string target = std::format("/webhdfs/v1{}?{}", encoded_path(call.path), call.query);
  if (!options_.hdfs_token_file.empty()) {
    target += "&delegation=" + read_token(options_.hdfs_token_file);
  } else if (!options_.hdfs_user.empty()) {
    target += "&user.name=" + url_encoded(options_.hdfs_user);
  }

  const auto give_up = std::chrono::steady_clock::now() + failover_wait_max;
  while (true) {
    std::string causes;
    const std::size_t first = active_;
    for (std::size_t step = 0; step < name_nodes_.size(); ++step) {
      const std::size_t node = (first + step) % name_nodes_.size();
      causes += std::format("{}{} is ", step == 0 ? "" : "; ", name_nodes_[node]);
      try {
        HttpReply reply = http_.request(call.method, http_scheme_ + name_nodes_[node] + target);
        if (const Refusal refusal(reply); refusal.asks_for_another_name_node()) {
          causes += refusal.exception == "RetriableException" ? "not ready" : "in standby";
          continue;
        }
        active_ = node;
        if (http_scheme_ == "https://" && !reply.redirect.empty() &&
            !reply.redirect.starts_with(http_scheme_)) {
          fail(call, "the NameNode points to a DataNode without TLS");
        }
        return reply;
      } catch (const Unreachable& error) {
        causes += std::format("unreachable ({})", error.what());
      }
    }
    if (std::chrono::steady_clock::now() >= give_up) fail(call, "no NameNode is active: " + causes);
    std::this_thread::sleep_for(failover_pause);
  }
}

std::string WebHdfsClient::message(const WebHdfsCall& call, std::string_view cause) const {
  return std::format("cannot {} {}://{}/{}: {}", call.verb, address_.scheme, address_.authority,
                     join_path(address_.path, call.path), cause);
}

}  // namespace actionlog
