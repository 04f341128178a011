#include "cli/open.h"

#include "base/address.h"
#include "base/error.h"
#include "base/logging.h"
#include "log/disk_log.h"
#include "log/spool.h"

namespace actionlog {
namespace {

constexpr std::string_view kafka_scheme = "kafka://";

KafkaOptions kafka_options(const Settings& settings, const std::string& log) {
  const std::string rest = log.substr(kafka_scheme.size());
  const std::size_t slash = std::min(rest.find('/'), rest.size());
  KafkaOptions options = settings.kafka;
  options.brokers = rest.substr(0, slash);
  options.topic = rest.substr(std::min(slash + 1, rest.size()));
  // librdkafka unpacks a fetch whole, and LZ4 can shrink events 255 times.
  options.fetch_bytes_max = std::min(settings.compactor.memory_bytes / 1024, 4 * MiB);
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-';
  };
  if (options.brokers.empty() || options.topic.empty() || !std::ranges::all_of(options.topic, is_allowed)) {
    throw Error(
        "the log {} must read kafka://HOST:PORT/TOPIC, with a topic of letters, digits, '.', '_' and '-'",
        log);
  }
  return options;
}

std::unique_ptr<LogWriter> open_spooled_kafka(const Settings& settings, Metrics& metrics) {
  if (!is_kafka(settings.log)) throw Error("--spool is for a log in Kafka, and {} is a folder", settings.log);
  KafkaOptions options = kafka_options(settings, settings.log);
  // Requests that are under way when Kafka goes wait this long before the spool takes them.
  options.delivery_timeout = 2s;
  const auto connect = [options]() -> std::unique_ptr<LogWriter> {
    try {
      return open_kafka_writer(options);
    } catch (const KafkaFailure& failure) {
      say(Level::warning, failure.what());
      return nullptr;
    }
  };
  return open_spool(real_file_system(), system_clock(), metrics, absolute_folder(settings.spool),
                    settings.spool_bytes_max, connect);
}

}  // namespace

void require(const std::string& value, std::string_view flag) {
  if (value.empty()) throw Error("{} is required; see --help", flag);
}

bool is_kafka(const std::string& log) {
  if (log.contains("://")) refuse_password(log, "the address of a log", "give them with --kafka");
  if (log.starts_with(kafka_scheme)) return true;
  if (log.contains("://")) throw Error("the log {} is neither a folder nor kafka://HOST:PORT/TOPIC", log);
  return false;
}

std::string full_log_address(const std::string& log) { return is_kafka(log) ? log : absolute_folder(log); }

std::unique_ptr<LogWriter> open_log_writer(const Settings& settings, Metrics& metrics) {
  if (!settings.spool.empty()) return open_spooled_kafka(settings, metrics);
  if (is_kafka(settings.log)) return open_kafka_writer(kafka_options(settings, settings.log));
  return open_disk_writer(real_file_system(), system_clock(), metrics, absolute_folder(settings.log),
                          settings.disk_log_bytes_max);
}

std::unique_ptr<LogReader> open_log_reader(const Settings& settings, const std::string& log, bool alone) {
  if (is_kafka(log)) return open_kafka_reader(kafka_options(settings, log), system_clock(), alone);
  return open_disk_reader(real_file_system(), absolute_folder(log));
}

void check_log(const Settings& settings) {
  if (is_kafka(settings.log)) check_kafka_topic(kafka_options(settings, settings.log));
}

Scratch open_scratch(const Settings& settings) {
  // Not /tmp, which is often memory.
  const char* variable = std::getenv("TMPDIR");
  const std::string fallback = variable != nullptr && *variable != '\0' ? variable : "/var/tmp";
  if (!settings.scratch.empty()) real_file_system().make_folder(settings.scratch);
  return {real_file_system(), settings.scratch.empty() ? fallback : settings.scratch};
}

OpenLake::OpenLake(const Settings& settings, bool for_writing) {
  require(settings.lake, "--lake");
  store_ = open_store(settings.lake, settings.store);
  if (for_writing) {
    probe_create_if_absent(*store_);
    Lake::create(*store_, {settings.utc_offset.value_or(0min)}, system_clock().now());
  }
  try {
    lake_.emplace(*store_);
  } catch (const NotFound& error) {
    throw Error("there is no lake in {}: {}", settings.lake, error.what());
  }
  if (const auto offset = lake_->layout().utc_offset;
      for_writing && settings.utc_offset && offset != settings.utc_offset) {
    throw Error("the lake was made with --utc-offset {}{:%H:%M}, and that cannot change",
                offset < 0min ? "-" : "+", abs(offset));
  }
}

}  // namespace actionlog
