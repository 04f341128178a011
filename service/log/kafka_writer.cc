#include <algorithm>
#include <atomic>
#include <shared_mutex>
#include <span>
#include <thread>

#include "base/logging.h"
#include "log/kafka_topic.h"

namespace actionlog {
namespace {

thread_local Shard last_chosen_shard = RD_KAFKA_PARTITION_UA;

// librdkafka's murmur2_random, which does not tell its choice.
Shard choose_shard(const rd_kafka_topic_t* topic, const void* key, std::size_t key_bytes, Shard shards, void*,
                   void*) {
  return last_chosen_shard =
             rd_kafka_msg_partitioner_murmur2_random(topic, key, key_bytes, shards, nullptr, nullptr);
}

bool is_long_run_of_one_key(const Records& records) {
  constexpr std::size_t worth_two_calls = 4;
  return records.size() >= worth_two_calls &&
         std::ranges::all_of(std::views::iota(1UZ, records.size()),
                             [&](std::size_t i) { return records.key(i) == records.key(0); });
}

// One producer for all loops: librdkafka sends a request a shard, so more producers mean smaller ones.
class Producer {
 public:
  explicit Producer(const KafkaOptions& options)
      : client_(RD_KAFKA_PRODUCER, options,
                {{"compression.codec", "lz4"},
                 {"linger.ms", "5"},
                 {"message.timeout.ms", std::to_string(options.delivery_timeout.count())},
                 {"socket.nagle.disable", "true"},
                 {"queue.buffering.max.messages", "0"},  // The collector caps the bytes in flight.
                 {"batch.size", std::to_string(batch_bytes_max(options))},
                 {"message.max.bytes", std::to_string(batch_bytes_max(options))}},
                {{"enable.idempotence", "true"},
                 {"acks", "all"},
                 {"request.required.acks", "all"},
                 {"partitioner", "murmur2_random"},  // A resend is recognised only on its first copy's shard.
                 {"delivery.report.only.error", "true"}},
                [this](rd_kafka_conf_t* conf) { prepare(conf); }),
        reports_(rd_kafka_queue_get_main(client_.get())),
        topic_(rd_kafka_topic_new(client_.get(), options.topic.c_str(), nullptr)) {
    if (!topic_)
      throw client_.failure("use the topic " + options.topic, rd_kafka_err2str(rd_kafka_last_error()));
  }

  const KafkaClient& client() const { return client_; }
  bool is_dead() const {
    return rd_kafka_fatal_error(client_.get(), nullptr, 0) != RD_KAFKA_RESP_ERR_NO_ERROR;
  }
  bool is_idle() const { return in_flight_ == 0; }
  void wake() const { rd_kafka_queue_yield(reports_.get()); }

  void send(Append& append) {
    const Records& records = append.records;
    thread_local std::vector<rd_kafka_message_t> messages;
    messages.assign(records.size(), {});
    for (std::size_t i = 0; i < records.size(); ++i) {
      // librdkafka only reads them, and is done before the append is settled.
      messages[i].payload = const_cast<char*>(records.value(i).data());
      messages[i].len = records.value(i).size();
      messages[i].key = const_cast<char*>(records.key(i).data());
      messages[i].key_len = records.key(i).size();
      if (messages[i].key_len == 0) messages[i].key = nullptr;
      messages[i]._private = &append;
    }
    ++in_flight_;
    append.unsettled = records.size();
    // Most requests are one sender's, so the first record's shard is that of the rest.
    const std::size_t by_key = is_long_run_of_one_key(records) ? 1 : messages.size();
    last_chosen_shard = RD_KAFKA_PARTITION_UA;  // It stays so while the shards are not known.
    produce(std::span(messages).first(by_key), RD_KAFKA_PARTITION_UA);
    if (by_key != messages.size()) produce(std::span(messages).subspan(by_key), last_chosen_shard);
    if (messages.capacity() > 1024) messages = std::vector<rd_kafka_message_t>();
  }

  // Handles the reports of one failed batch, or waits a while for them.
  void poll() {
    const KafkaEvent event(rd_kafka_queue_poll(reports_.get(), 500));
    if (rd_kafka_event_type(event.get()) != RD_KAFKA_EVENT_DR) return;
    while (const rd_kafka_message_t* message = rd_kafka_event_message_next(event.get())) {
      report(*message);
    }
  }

 private:
  void prepare(rd_kafka_conf_t* conf) {
    rd_kafka_conf_set_events(conf, RD_KAFKA_EVENT_DR | RD_KAFKA_EVENT_ERROR);
    rd_kafka_topic_conf_set_partitioner_cb(rd_kafka_conf_get_default_topic_conf(conf), choose_shard);
    const auto on_new = [](rd_kafka_t* handle, const rd_kafka_conf_t*, void* producer, char*, std::size_t) {
      return rd_kafka_interceptor_add_on_acknowledgement(handle, "actionlog", on_acknowledgement, producer);
    };
    rd_kafka_conf_interceptor_add_on_new(conf, "actionlog", on_new, this);
  }

  // On the broker's thread, which spares waking ours for each batch. Failures take longer to handle, and
  // can come with librdkafka's locks held, so they are left to poll().
  static rd_kafka_resp_err_t on_acknowledgement(rd_kafka_t*, rd_kafka_message_t* message, void* producer) {
    if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) static_cast<Producer*>(producer)->report(*message);
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  }

  void produce(std::span<rd_kafka_message_t> messages, Shard shard) {
    const int count = static_cast<int>(messages.size());
    if (rd_kafka_produce_batch(topic_.get(), shard, 0, messages.data(), count) == count) return;
    for (const rd_kafka_message_t& message : messages) {
      if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) report(message);
    }
  }

  void report(const rd_kafka_message_t& message) {
    Append& append = *static_cast<Append*>(message._private);
    if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      const std::scoped_lock lock(failure_mutex_);
      if (append.first_failure.empty()) {
        append.first_failure = client_.failure("store events", rd_kafka_err2str(message.err)).what();
      }
    }
    if (std::atomic_ref(append.unsettled).fetch_sub(1) != 1) return;
    append.settle(std::exchange(append.first_failure, {}));
    --in_flight_;
  }

  KafkaClient client_;
  KafkaQueue reports_;
  KafkaTopic topic_;
  std::mutex failure_mutex_;
  std::atomic<std::size_t> in_flight_ = 0;
};

class KafkaWriter final : public LogWriter {
 public:
  explicit KafkaWriter(const KafkaOptions& options) : producer_(std::make_unique<Producer>(options)) {
    check_topic(producer_->client(), true);
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }
  KafkaWriter(const KafkaWriter&) = delete;
  KafkaWriter& operator=(const KafkaWriter&) = delete;

  ~KafkaWriter() override {
    thread_.request_stop();
    const std::shared_lock lock(mutex_);
    producer_->wake();
  }

  void append(Append& append) override {
    const std::shared_lock lock(mutex_);
    producer_->send(append);
  }

 private:
  void run(const std::stop_token& stop) {
    Every replacing(1s);  // A cluster that refuses one producer may refuse each next one at once.
    while (!stop.stop_requested() || !producer_->is_idle()) {
      producer_->poll();
      try {
        if (producer_->is_dead() && replacing.due(system_clock().now())) replace_producer();
      } catch (const Error& error) {
        say(Level::error, error.what());
      }
    }
  }

  // An idempotent producer that has lost track of its sequence refuses everything from then on.
  void replace_producer() {
    say(Level::warning, "the Kafka producer failed for good; starting another");
    auto other = std::make_unique<Producer>(producer_->client().options());
    {
      const std::scoped_lock lock(mutex_);
      producer_.swap(other);
    }
    rd_kafka_purge(other->client().get(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
    while (!other->is_idle()) other->poll();
  }

  std::shared_mutex mutex_;
  std::unique_ptr<Producer> producer_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<LogWriter> open_kafka_writer(const KafkaOptions& options) {
  return std::make_unique<KafkaWriter>(options);
}

}  // namespace actionlog
