#include "collect/collector.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <format>

#include "base/text_hash.h"
#include "collect/cors.h"
#include "collect/pending_request.h"
#include "collect/resources.h"
#include "http/decoder.h"

namespace actionlog {
namespace {

Response refusal_response(const Refusal& refusal) {
  return error_response(refusal.kind == Refusal::Kind::too_large ? 413 : 400, refusal.code(), refusal.detail);
}

// RudderStack's mobile SDKs stop for good if the text says "invalid write key".
Response unauthorized(std::string_view key) {
  Response response =
      key.empty()
          ? error_response(401, "missing_key", "send a key as `Authorization: Bearer KEY` or `?key=KEY`")
          : error_response(401, "unknown_key", "this collector does not know the key");
  response.headers = "WWW-Authenticate: Bearer\r\n";
  return response;
}

Response rate_limited(Duration wait) {
  return error_response(429, "rate_limited", "this key sends more events a second than it may",
                        static_cast<int>(std::chrono::ceil<std::chrono::seconds>(wait).count()));
}

// Nothing if the request's method is one of `methods` and is not OPTIONS.
std::optional<Response> answer_other_method(const Exchange& exchange, std::string_view methods) {
  if (exchange.method() == "OPTIONS") return preflight_response(exchange, methods);
  if (std::format(" {}", methods).contains(std::format(" {},", exchange.method()))) return std::nullopt;
  Response response = error_response(
      405, "method_not_allowed", std::format("this path takes {}; events go to POST /v1/actions", methods));
  response.headers = std::format("Allow: {}\r\n", methods);
  return response;
}

class Collector final : public Handler, Intake::Observer {
 public:
  explicit Collector(const CollectorContext& context)
      : context_(context),
        options_(context.options),
        keys_(context.keys),
        plan_(context.plan),
        decoder_(options_.body_bytes_max),
        intake_(options_.limits) {}

  void handle(Exchange& exchange) override {
    if (const auto response = route(exchange)) exchange.respond(*response);
    decoder_.trim();
  }

  void add_headers(const Exchange& exchange, std::string& lines) override {
    const std::string_view origin = exchange.header("origin");
    if (is_allowed_origin(options_.cors_origins, origin)) add_cors_headers(origin, lines);
  }

 private:
  template <typename Value>
  using TextMap = boost::unordered_flat_map<std::string, Value, TextHash, SameText>;

  // Nothing if the request will be answered, or has been.
  std::optional<Response> route(Exchange& exchange) {
    // Browsers send some requests without asking first, so leaving out the headers would not stop them.
    if (const std::string_view origin = exchange.header("origin");
        !origin.empty() && !is_allowed_origin(options_.cors_origins, origin)) {
      return error_response(403, "origin_not_allowed", "pages of this origin may not use the collector");
    }
    const std::string_view path = without_stray_slashes(exchange.path());
    const bool is_native = path == "/v1/actions";
    if (const Endpoint* endpoint = is_native ? nullptr : find_endpoint(path);
        is_native || endpoint != nullptr) {
      return exchange.method() == "POST" ? collect(exchange, endpoint)
                                         : answer_other_method(exchange, "POST, OPTIONS");
    }
    if (const Resource* resource = find_resource(path)) {
      if (auto response = answer_other_method(exchange, resource->methods)) return response;
      return resource->answer(exchange);
    }
    return error_response(404, "not_found",
                          std::format("there is no path {}; events go to POST /v1/actions", path));
  }

  const Endpoint* find_endpoint(std::string_view path) const {
    for (const std::vector<Endpoint>* endpoints : {&options_.endpoints, &sdk_endpoints()}) {
      const auto found = std::ranges::find(*endpoints, path, &Endpoint::path);
      if (found != endpoints->end()) return &*found;
    }
    return nullptr;
  }

  // The checks come before the work that they can spare, so that refusing stays cheap.
  std::optional<Response> collect(Exchange& exchange, const Endpoint* endpoint) {
    context_.metrics.body_bytes.Increment(static_cast<double>(exchange.body().size()));
    // Records outgrow their body. Without this margin, a full collector would parse requests only to refuse
    // them.
    if (context_.in_flight.used() > context_.in_flight.bytes_max() / 8 * 7) return overloaded();
    auto pending = std::make_unique<PendingRequest>(context_, exchange, endpoint);
    if (!pending->memory.grow_to(exchange.body().size())) return overloaded();
    std::optional<std::expected<std::string_view, Response>> decoded;
    const auto body = [&]() -> const std::expected<std::string_view, Response>& {
      if (!decoded) decoded = decoder_.decode(exchange.header("content-encoding"), exchange.body());
      return *decoded;
    };

    std::string_view key = endpoint != nullptr ? exchange.header(endpoint->key_header) : "";
    if (key.empty()) key = presented_key(exchange, key_text_);
    if (key.empty() && endpoint != nullptr && !endpoint->mapping.key.empty()) {
      if (!body()) return body().error();
      key = key_text_ = scan_string(*body(), endpoint->mapping.key);
    }
    const KeyTable& keys = keys_.table();
    const KeyTable::Writer* writer = keys.find(key);
    const bool is_open = endpoint != nullptr && !endpoint->source.empty();
    if (writer == nullptr && !is_open) return unauthorized(key);
    if (writer == nullptr) writer = &keys.anonymous;
    arrival_ = {context_.clock.now(),
                is_open && writer == &keys.anonymous ? endpoint->source : writer->source};
    if (const Duration wait = writer->rate->wait(arrival_.received_at); wait > 0s) return rate_limited(wait);
    if (!body()) return body().error();

    if (auto refusal =
            admit(exchange, endpoint, {.body = *body(), .arrival = arrival_, .write_key = key}, *pending)) {
      return refusal;
    }
    // A flood that is blocked does not use up the rate of the events around it.
    writer->rate->spend(pending->events(), arrival_.received_at);
    store(std::move(pending));
    return std::nullopt;
  }

  // Fills `pending`, or says why not.
  std::optional<Response> admit(const Exchange& exchange, const Endpoint* endpoint, Submission submission,
                                PendingRequest& pending) {
    std::string context;
    if (endpoint != nullptr) {
      submission.mapping = &endpoint->mapping;
      submission.context = context = endpoint->context_of(exchange);
      submission.rejects_unreadable_body = true;
    }
    std::string client_ip;
    if (options_.stores_ip) {
      submission.client_ip = client_ip = client_address(
          exchange.peer(), exchange.joined_header("x-forwarded-for"), options_.trusted_proxies);
    }
    if (counters_ == nullptr || counted_source_ != arrival_.source) {
      counted_source_ = arrival_.source;
      counters_ = &counters_by_source_[counted_source_];
    }
    pending_ = &pending;
    const PlanInUse& plan = plan_.get();
    submission.plan = plan.plan();
    auto admission = intake_.admit(submission, *this);
    if (!admission) return refusal_response(admission.error());
    pending.records = std::move(admission->records);
    pending.rejected = std::move(admission->rejected);
    pending.blocked = admission->blocked;
    if (submission.plan != nullptr) pending.plan_counts = plan.increments(admission->tally);
    if (pending.bytes() > context_.in_flight.bytes_max() / 4 * 3) {
      // A 503 would have it resent for ever.
      return refusal_response(
          {Refusal::Kind::too_large, "its events cannot all be in flight at once; split it"});
    }
    return std::nullopt;
  }

  void store(std::unique_ptr<PendingRequest> pending) {
    if (!pending->memory.grow_to(pending->bytes())) {
      pending->answer(overloaded());
    } else if (pending->records.size() == 0) {
      pending->answer(std::nullopt);
    } else {
      context_.log.append(*pending.release());
    }
  }

  void on_accepted(std::string_view action) override {
    if (const auto known = counters_->find(action); known != counters_->end()) {
      return pending_->accepted.push_back(known->second);
    }
    const auto [counter, is_own] = context_.metrics.accepted(arrival_.source, action);
    if (is_own) counters_->emplace(action, counter);
    pending_->accepted.push_back(counter);
  }

  bool keeps_reject() override {
    if (context_.rejects.wait(arrival_.received_at) > 0s) {
      context_.metrics.rejects_dropped.Increment();
      return false;
    }
    context_.rejects.spend(1, arrival_.received_at);
    return true;
  }

  const CollectorContext& context_;
  const CollectorOptions& options_;
  WriteKeys::View keys_;
  Replaceable<PlanInUse>::View plan_;
  BodyDecoder decoder_;
  Intake intake_;
  TextMap<TextMap<Counter*>> counters_by_source_;

  // Of the request in hand.
  std::string key_text_;
  Arrival arrival_;
  std::string counted_source_;
  TextMap<Counter*>* counters_ = nullptr;
  PendingRequest* pending_ = nullptr;
};

}  // namespace

std::unique_ptr<Handler> make_collector(const CollectorContext& context) {
  return std::make_unique<Collector>(context);
}

}  // namespace actionlog
