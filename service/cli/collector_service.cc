#include "cli/collector_service.h"

#include "base/address.h"
#include "base/error.h"
#include "base/logging.h"
#include "cli/plan_file.h"

namespace actionlog {
namespace {

// The host is "" for all of the machine's addresses.
HostAndPort listening_place(const std::string& address) {
  HostAndPort place = split_host_and_port(address);
  if (place.host == "localhost") place.host = "127.0.0.1";
  if (place.host == "0.0.0.0" || place.host == "::") place.host.clear();
  return place;
}

}  // namespace

void check_ports_differ(const Settings& settings) {
  const std::string admin = settings.collector_admin();
  const HostAndPort one = listening_place(settings.server.address);
  const HostAndPort other = listening_place(admin);
  if (one.port == other.port && one.port.value_or(0) != 0 &&
      (one.host == other.host || one.host.empty() || other.host.empty()))
    throw Error("--listen ({}) and --admin ({}) need a port each", settings.server.address, admin);
}

void check_who_may_write(const Settings& settings, bool listens_on_loopback) {
  if (listens_on_loopback || !settings.keys.empty() || settings.allows_anonymous) return;
  throw Error(
      "anyone who can reach {} could write events. Add [keys] to the config file, or say --allow-anonymous",
      settings.server.address);
}

std::shared_ptr<const Plan> read_collector_plan(const Settings& settings) {
  std::shared_ptr<const Plan> plan = read_plan_file(settings.plan);
  for (const Endpoint& endpoint : settings.collector.endpoints) {
    if (const auto conflict = plan->conflict_with(endpoint.mapping))
      throw Error("the plan {} does not suit the endpoint {}: {}", settings.plan, endpoint.path, *conflict);
  }
  return plan;
}

CollectorService::CollectorService(const Settings& settings, Metrics& metrics)
    : settings_(settings),
      metrics_(metrics),
      counts_(metrics),
      in_flight_(settings.in_flight_bytes_max),
      sources_(settings.keys),
      keys_(settings.keys, settings.allows_anonymous, settings.rate_limit),
      rejects_(settings.reject_rate, 10s) {
  check_ports_differ(settings);
  if (!settings.plan.empty()) load_plan();
  ServerOptions options = settings.server;
  options.on_response = [this](int status, Duration took) { counts_.note_response(status, took); };
  if (!settings.tls_certificate.empty()) {
    load_certificate();
    options.tls = &tls_;
    watch("tls", {settings.tls_certificate, settings.tls_key}, &CollectorService::load_certificate);
  }
  server_ = std::make_unique<Server>(std::move(options), in_flight_);
  check_who_may_write(settings, server_->is_loopback());
  if (!settings.config.empty()) watch("config", {settings.config}, &CollectorService::reload_keys);
  if (!settings.plan.empty()) watch("plan", {settings.plan}, &CollectorService::load_plan);
}

void CollectorService::watch(const std::string& name, std::vector<std::string> files,
                             void (CollectorService::*reload)()) {
  watches_.push_back(watch_files(name, std::move(files), std::bind_front(reload, this), metrics_));
}

void CollectorService::load_certificate() {
  tls_.load(settings_.tls_certificate, settings_.tls_key);
  metrics_.gauge("tls_certificate_expiry_seconds", "When the certificate in use ends, in Unix time.")
      .Set(std::chrono::duration<double>(tls_.expires_at().time_since_epoch()).count());
}

void CollectorService::reload_keys() {
  KeySources sources = settings_.read_again().keys;
  if (sources == sources_) return;
  sources_ = std::move(sources);
  keys_.replace(sources_);
  say(Level::info, std::format("reloaded the write keys; there are {}", sources_.size()));
}

void CollectorService::load_plan() {
  const std::shared_ptr<const Plan> plan = read_collector_plan(settings_);
  const std::shared_ptr<const PlanInUse> last = plan_.current();
  const bool is_reload = last->plan() != nullptr;
  if (is_reload && last->plan()->fingerprint() == plan->fingerprint()) return;
  plan_.replace({plan, metrics_});
  if (!is_reload) return;
  const PlanSpec& spec = plan->spec();
  say(Level::info,
      std::format("reloaded the plan, now {}; actions: {}, block rules: {}, privacy rules: {}",
                  spec.fingerprint, spec.actions.size(), spec.blocks.size(), spec.privacy.rules.size()));
}

// The log's thread may still be inside its last post to a loop, so it ends before the loops are destroyed.
CollectorService::~CollectorService() {
  server_->stop();
  log_.reset();
}

void CollectorService::start(std::unique_ptr<LogWriter> log) {
  log_ = std::move(log);
  context_.emplace(settings_.collector, *log_, system_clock(), in_flight_, counts_, keys_, rejects_, plan_);
  server_->start([this] { return make_collector(*context_); });
}

}  // namespace actionlog
