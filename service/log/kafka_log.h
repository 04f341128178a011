#pragma once

#include <map>
#include <string>

#include "base/error.h"
#include "log/log.h"

namespace actionlog {

// The cluster did not do what was asked. Unlike a wrong setting, this can pass.
class KafkaFailure : public Error {
 public:
  using Error::Error;
};

struct KafkaOptions {
  std::string brokers;
  std::string topic;
  std::map<std::string, std::string> settings;      // For librdkafka, over our defaults.
  Shard shards = 12;                                // Of a topic that we create.
  std::chrono::milliseconds delivery_timeout = 5s;  // SDKs give up after ten seconds.
  std::size_t event_bytes_max = 512 * KiB;
  std::size_t fetch_bytes_max = 1 * MiB;  // Compressed, from each broker. A larger batch still comes, alone.
};

// Creates the topic if it is missing. Throws if it cannot be reached or would break a promise.
std::unique_ptr<LogWriter> open_kafka_writer(const KafkaOptions& options);

// With `alone`, the reader joins no group and takes every shard.
std::unique_ptr<LogReader> open_kafka_reader(const KafkaOptions& options, const Clock& clock, bool alone);

// Throws as open_kafka_writer does, but NotFound for a missing topic.
void check_kafka_topic(const KafkaOptions& options);

}  // namespace actionlog
