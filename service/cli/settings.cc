#include "cli/settings.h"

#include <boost/algorithm/string/case_conv.hpp>

#include "cli/collector_settings.h"
#include "cli/machine.h"
#include "cli/setting_types.h"
#include "event/times.h"

namespace actionlog {
namespace {

using Commands = std::vector<std::string_view>;

Commands operator+(Commands a, const Commands& b) {
  a.append_range(b);
  return a;
}

Setting::Target codec_setting(Codec& codec) {
  return {"zstd|snappy", "zstd", [&codec](const std::string& text) {
            const std::string name = boost::to_lower_copy(text);
            if (name != "zstd" && name != "snappy") throw Error("it must be zstd or snappy");
            codec = name == "zstd" ? Codec::zstd : Codec::snappy;
          }};
}

Setting::Target offset_setting(std::optional<std::chrono::minutes>& offset) {
  return {"+HH:MM", "+00:00", [&offset](const std::string& text) {
            offset = read_utc_offset(text);
            if (!offset) throw Error("it must be an offset such as +03:30");
          }};
}

Setting::Target action_setting(std::optional<std::string>& action) {
  return {"NAME", "", [&action](const std::string& text) {
            if (text.empty()) throw Error("it must not be empty");
            action = text;
          }};
}

}  // namespace

std::vector<Setting> declare_settings(Settings& s) {
  const Commands check{"config check"};
  const Commands collectors = check + Commands{"standalone", "serve"};
  const Commands compactors = check + Commands{"standalone", "compact"};
  const Commands services = collectors + Commands{"compact"};
  const Commands rewriters{"import", "rebuild", "erase", "rejects replay"};
  const Commands writers = compactors + rewriters;
  const Commands inspectors{"status", "audit"};
  const Commands readers = inspectors + Commands{"export", "rejects", "schema", "plan draft", "plan check"};
  const Commands lake_users = readers + rewriters + check + Commands{"compact"};
  const Commands log_users = inspectors + check + Commands{"serve", "compact", "erase"};
  const Commands serve = check + Commands{"serve"};
  const Commands admitters = collectors + Commands{"import", "rejects replay"};
  const Commands selectors =
      inspectors + Commands{"export", "rejects", "rejects replay", "rebuild", "schema", "plan draft"};
  const Commands load{"load"};
  Limits& limits = s.collector.limits;
  CompactorOptions& compactor = s.compactor;
  constexpr bool flag_only = true;

  // clang-format off
  std::vector<Setting> settings{
    {"config", services + readers + rewriters + Commands{"tail"}, text_setting(s.config, "FILE"), "A TOML file of settings."},
    {"data", check + Commands{"standalone"}, text_setting(s.data, "DIR"), "Holds the log in DIR/log and the lake in DIR/lake."},
    {"log", log_users, text_setting(s.log, "LOG"), "A folder, or kafka://HOST:PORT[,HOST:PORT]/TOPIC."},
    {"lake", lake_users, text_setting(s.lake, "LAKE"), "A folder, s3://BUCKET/PREFIX or webhdfs://HOST:PORT/PATH."},
    {"plan", services + rewriters + Commands{"schema", "plan check"}, text_setting(s.plan, "FILE"),
     "A tracking plan, with any privacy rules. Services reload it when it changes."},
    {"listen", collectors, text_setting(s.server.address, "HOST:PORT"), "Where events come in."},
    {"admin", services + Commands{"tail"}, text_setting(s.admin, "HOST:PORT"),
     "Serves the live page, /metrics, /healthz and /readyz. By default 127.0.0.1:9464, and port 9465 for compact."},
    {"threads", services + rewriters, number_setting(s.threads, 1, 1024),
     "Event loops, and compactor threads. By default one for each core that the process may use."},
    {"startup-wait", serve + Commands{"compact"}, duration_setting(s.startup_wait),
     "How long to keep trying at start, unready, while the log or the lake is away."},
    {"drain-delay", collectors, duration_setting(s.drain_delay),
     "After SIGTERM, how long to go on serving, unready, while load balancers take the collector out."},

    {"keys", collectors, keys_setting(s.keys),
     "A write key and the source that it names. Those in the config file are reloaded when it changes."},
    {"allow-anonymous", collectors, flag_setting(s.allows_anonymous), "Take events that come with no key."},
    {"cors-origins", collectors, origins_setting(s.collector.cors_origins),
     "The origins whose pages may send, such as https://*.example.com."},
    {"rate-limit", collectors, number_setting(s.rate_limit, 0),
     "Events a second for each key, on this collector. Past it the answer is 429. By default there is no limit."},
    {"store-ip", collectors, flag_setting(s.collector.stores_ip), "Add the client's address to events, as client_ip."},
    {"trusted-proxies", collectors, networks_setting(s.collector.trusted_proxies),
     "The addresses and networks whose X-Forwarded-For is believed."},
    {"tls-cert", collectors, text_setting(s.tls_certificate, "FILE"),
     "Serve https with this PEM certificate chain. It is reloaded when it changes."},
    {"tls-key", collectors, text_setting(s.tls_key, "FILE"), "The certificate's PEM key."},
    {"endpoints", {}, endpoints_setting(s.collector.endpoints), "A path that takes an in-house format."},
    {"reject-rate", collectors, number_setting(s.reject_rate, 1),
     "Rejects a second that are kept, after a burst of ten seconds' worth. The rest are only counted."},
    {"reject-max", collectors, size_setting(limits.reject_bytes_max, 0, reject_text_bytes_max),
     "How much of a reject's text is kept."},

    {"body-max", collectors, size_setting(s.collector.body_bytes_max, 1 * KiB, 256 * MiB),
     "The largest request body, before and after decompression."},
    {"event-max", admitters, size_setting(limits.event_bytes_max, 64, 16 * MiB),
     "The largest event, with its batch's context."},
    {"batch-events-max", collectors, number_setting(limits.events_max, 1), "The most events in one request."},
    {"nesting-max", admitters, number_setting(limits.depth_max, 2, depth_limit - 2),
     "The deepest nesting of an event, which is itself level 1."},
    {"action-max", admitters, number_setting(limits.action_bytes_max, 1, 248), "The longest action name, in bytes."},
    {"in-flight-max", collectors, size_setting(s.in_flight_bytes_max, 64 * KiB),
     "Memory for requests that are not answered yet. Past it the answer is 503."},
    {"connections-max", collectors, number_setting(s.server.connections_max, 1),
     "Open connections. Past it new ones wait."},
    {"header-timeout", collectors, duration_setting(s.server.header_timeout, 1s),
     "From a request's first byte to the end of its header."},
    {"body-timeout", collectors, duration_setting(s.server.body_timeout, 1s), "To send a body, or read an answer."},
    {"idle-timeout", collectors, duration_setting(s.server.idle_timeout, 1s), "Between a connection's requests."},
    {"disk-log-max", collectors, size_setting(s.disk_log_bytes_max, 1 * MiB),
     "The size of a log in a folder. When it is full the answer is 503."},
    {"spool", serve, text_setting(s.spool, "DIR"), "Keep events in this folder while Kafka is away."},
    {"spool-max", serve, size_setting(s.spool_bytes_max, 1 * MiB),
     "The size of the spool. When it is full the answer is 503."},
    {"shards", serve, number_setting(s.kafka.shards, 1, 10'000), "Partitions of a topic that is created."},
    {"kafka", log_users, table_setting(s.kafka.settings), "A librdkafka setting, such as security.protocol=SASL_SSL."},

    {"memory", writers, size_setting(compactor.memory_bytes, 256 * MiB),
     "The compactor's memory budget, 256MiB or more. By default 1GiB, or three quarters of a container's limit."},
    {"commit-interval", compactors, duration_setting(compactor.commit_interval, 100ms),
     "The longest that an event waits for its commit."},
    {"commit-events", compactors, number_setting(compactor.commit_events, 0), "Also commit once this many are read."},
    {"dedup-window", compactors + Commands{"rejects replay"}, duration_setting(compactor.dedup_window, 1s),
     "How long, in log time, a resent event is recognised."},
    {"dedup-filter-max", compactors, size_setting(compactor.filter_bytes_max, 0),
     "Memory for filters, at 2 bytes an id; past it the check reads from disk. By default a quarter of --memory."},
    {"codec", writers, codec_setting(compactor.codec), "How Parquet files are compressed."},
    {"utc-offset", compactors + Commands{"import"}, offset_setting(s.utc_offset), "The zone of a new lake's days and hours."},
    {"delta", writers, flag_setting(s.writes_delta), "Keep the lake's Delta table up to date. It is on; --delta=false turns it off."},
    {"keep-days", compactors, number_setting(compactor.keep_days, 0, 100'000),
     "Remove whole days once this many whole days follow them. By default none is removed."},
    {"keep-rejects-days", compactors, number_setting(compactor.keep_rejects_days, 0, 100'000),
     "The same for rejects; 0 keeps them all."},
    {"leftover-age", compactors, duration_setting(compactor.leftover_age),
     "When files that a crash left staged are cleaned up."},
    {"scratch", writers + readers, text_setting(s.scratch, "DIR"),
     "For temporary files. By default TMPDIR or /var/tmp, and the data folder for standalone."},
    {"s3-endpoint", lake_users, text_setting(s.store.s3_endpoint, "URL"), "An S3 server other than Amazon's."},
    {"s3-region", lake_users, text_setting(s.store.s3_region, "NAME"), "By default the AWS SDK's choice."},
    {"hdfs-user", lake_users, text_setting(s.store.hdfs_user, "NAME"), "For simple authentication."},
    {"hdfs-token-file", lake_users, text_setting(s.store.hdfs_token_file, "FILE"), "Holds a delegation token."},

    {"once", {"compact"}, flag_setting(s.once), "Read to the log's end, commit, seal what is due and exit.", flag_only},
    {"accept-gap", {"standalone", "compact"}, flag_setting(compactor.accept_gap),
     "Go on past records that are lost, and keep the gap on record.", flag_only},
    {"moved-from", {"compact"}, text_setting(s.moved_from, "DIR"),
     "Move the lake to --log from this drained disk log.", flag_only},
    {"demo", {"standalone"}, flag_setting(s.demo), "Send sample traffic and show where it lands.", flag_only},
    {"from", selectors, time_setting(s.selection.from), "Start at this time of arrival.", flag_only},
    {"to", selectors, time_setting(s.selection.to), "Stop before this time of arrival.", flag_only},
    {"action", {"export", "schema"}, action_setting(s.selection.action), "Only this action.", flag_only},
    {"json", inspectors + load + rewriters + check + Commands{"rejects", "schema", "tail"}, flag_setting(s.json), "Print JSON.", flag_only},

    {"url", load, text_setting(s.load.url, "URL"), "Where to send.", flag_only},
    {"file", load, text_setting(s.load.file, "FILE"),
     "Request bodies, one a line; - is standard input. By default the traffic is synthetic.", flag_only},
    {"key", load, text_setting(s.load.key, "KEY"), "A write key.", flag_only},
    {"events", load, number_setting(s.load.events, 1), "Stop after this many.", flag_only},
    {"duration", load, duration_setting(s.load.duration), "Stop after this long.", flag_only},
    {"rate", load, number_setting(s.load.rate, 0),
     "Events a second; latency then counts from the intended send time. By default as fast as answers come.", flag_only},
    {"connections", load, number_setting(s.load.connections, 1, 60'000), "Open connections.", flag_only},
    {"batch", load, number_setting(s.load.batch, 1), "Synthetic events in a request.", flag_only},
    {"actions", load, number_setting(s.load.actions, 1), "Distinct synthetic actions.", flag_only},
    {"seed", load, number_setting(s.load.seed, 0), "Repeats the same synthetic events, ids included.", flag_only},
    {"resend", load, flag_setting(s.load.resend), "Resend what got no final answer.", flag_only},
  };
  // clang-format on
  settings.append_range(declare_live_settings(s.live));
  settings.append_range(declare_catalog_settings(s.catalog));
  settings.append_range(declare_import_settings(s.import));
  settings.append_range(declare_rewrite_settings(s.rewrite));
  return settings;
}

void complete_settings(Settings& s) {
  if (s.threads == 0) s.threads = usable_cores();
  s.server.threads = s.compactor.threads = s.threads;
  s.server.body_bytes_max = s.collector.body_bytes_max;
  s.kafka.event_bytes_max = s.collector.limits.event_bytes_max;
  s.load.json = s.json;

  if (s.tls_certificate.empty() != s.tls_key.empty()) throw Error("--tls-cert and --tls-key go together");

  // Anything larger could never be in flight, and its client would resend it for ever.
  s.collector.limits.record_bytes_max = s.in_flight_bytes_max * 3 / 8;
  if (s.in_flight_bytes_max < 4 * s.collector.body_bytes_max) {
    throw Error("--in-flight-max ({}) must be at least four times --body-max ({})",
                format_size(s.in_flight_bytes_max), format_size(s.collector.body_bytes_max));
  }

  CompactorOptions& compactor = s.compactor;
  if (compactor.memory_bytes == 0)
    compactor.memory_bytes =
        memory_limit()
            .transform([](std::size_t limit) { return std::max(limit / 4 * 3, 256 * MiB); })
            .value_or(1 * GiB);
  if (compactor.filter_bytes_max == SIZE_MAX) compactor.filter_bytes_max = compactor.memory_bytes / 4;
  if (compactor.filter_bytes_max > compactor.memory_bytes - 192 * MiB) {
    throw Error("--dedup-filter-max ({}) is part of --memory ({}), and must leave 192MiB of it",
                format_size(compactor.filter_bytes_max), format_size(compactor.memory_bytes));
  }
  if (s.selection.from && s.selection.to && *s.selection.from >= *s.selection.to)
    throw Error("--from must be before --to");
}

}  // namespace actionlog
