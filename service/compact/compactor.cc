#include "compact/compactor.h"

#include <algorithm>
#include <ranges>

#include "base/logging.h"
#include "compact/commit_timer.h"
#include "compact/lake_gauges.h"
#include "compact/log_binding.h"
#include "compact/reading.h"
#include "compact/sealer.h"

namespace actionlog {

class Compactor::State {
 public:
  State(CompactorOptions options, LogReader& log, Lake& lake, const Scratch& scratch, const Clock& clock,
        Metrics& metrics)
      : options_(std::move(options)),
        log_(log),
        lake_(lake),
        workers_(options_.threads),
        context_{options_, lake, scratch, clock, metrics, workers_},
        runs_(lake.store(), scratch, options_.filter_bytes_max),
        sealer_(
            context_, [this](Shard shard) { return claimed_.contains(shard); }, [this] { require_log(); }),
        timer_(options_),
        gauges_(metrics, options_),
        read_(metrics.counter("compactor_records_read_total", "Records read from the log.")),
        dropped_(metrics.counter("compactor_records_dropped_total",
                                 "Records read and let go before a commit; they are read again.")) {}

  void step(Duration wait) {
    const Time now = context_.clock.now();
    const bool looks_around = look_around_.due(now);
    if (looks_around) {
      lake_.refresh();
      lake_.finish();
    }
    if (probe_.due(now) || !is_bound_) {
      require_log();
      follow_group();
      probe();
    } else {
      follow_group();
    }
    read(wait);
    if (timer_.is_due(context_.clock.now(), *reading_) ||
        (reading_->has_read() && looks_around && log_.needs_release())) {
      commit();
    }
    if (looks_around || std::exchange(has_upkeep_, false)) has_upkeep_ = keep_up();
    if (ask_retention_.due(now)) gauges_.set_retention(log_.retention());
  }

  void drain() {
    constexpr int stalls_max = 300;
    lake_.refresh();
    lake_.finish();
    require_log();
    follow_group();
    const std::map<Shard, Offset> ends = probe();
    for (int stalls = 0; !has_reached(ends);) {
      if (stalls == stalls_max) throw Error("the log has records that it does not deliver");
      stalls = read(stalls == 0 ? 0ms : 100ms) ? 0 : stalls + 1;
      if (probe_.due(context_.clock.now())) probe();
      if (timer_.is_due(context_.clock.now(), *reading_)) commit();
    }
    probe();
    if (reading_->has_read() || reading_->has_passed_an_hour()) commit();
    while (keep_up()) {
    }
    for (const auto& [shard, progress] : reading_->shards()) {
      if (progress.stopped_by) throw Error("{}", stop_message(*progress.stopped_by));
    }
  }

  void flush() {
    if (reading_ && reading_->has_read()) commit();
  }

 private:
  static std::string stop_message(const Gap& gap) {
    return std::format(
        "{}. That shard is stopped, and no hour can be sealed. To go on with the gap on record, run "
        "compact --accept-gap",
        describe(gap));
  }

  // Runs work that leaves the reading unusable if it fails.
  void or_start_again(const auto& work) {
    try {
      work();
    } catch (const Error&) {
      drop_reading();
      throw;
    }
  }

  void drop_reading() {
    if (!reading_) return;
    const auto reading = std::move(reading_);
    dropped_.Increment(static_cast<double>(reading->records()));
    if (reading->has_read()) timer_.note_drop();
    for (const Shard shard : std::views::keys(reading->shards())) log_.stop(shard);
    look_around_.make_due();
    probe_.make_due();
  }

  void require_log() {
    const std::optional<std::string> problem = bind_to_log(context_, log_.describe());
    is_bound_ = !problem;
    if (is_bound_) return;
    drop_reading();
    gauges_.set_stopped(lake_.state().shards.size());
    throw Error("{}", *problem);
  }

  void follow_group() {
    const auto share = log_.share(lake_.state().identity.id, [this] { hand_over(); });
    std::set<Shard> owned(std::from_range,
                          std::views::iota(0, static_cast<Shard>(lake_.state().shards.size())));
    if (share) std::erase_if(owned, [&](Shard shard) { return !share->contains(shard); });
    std::erase_if(claimed_, [&](Shard shard) {
      if (!owned.contains(shard)) gauges_.set_lag(shard, 0);
      return !owned.contains(shard);
    });
    if (reading_) release_shards_other_than(owned);
    if (!reading_) {
      lake_.refresh();
      lake_.finish();
      reading_ = std::make_unique<Reading>(context_, runs_);
    }
    or_start_again([&] {
      if (share) claim(owned);
      claimed_ = owned;
      reading_->check_current();
      for (const Shard shard : owned) {
        if (reading_->shards().contains(shard)) continue;
        lake_.finish();
        reading_->open_shard(shard);
        log_.seek(shard, reading_->shards().at(shard).next());
        probe_.make_due();
      }
    });
  }

  void hand_over() {
    try {
      flush();
    } catch (const Error& error) {
      say(Level::warning, std::format("handing over shards without a last commit: {}", error.what()));
    }
  }

  void release_shards_other_than(const std::set<Shard>& owned) {
    for (const Shard shard : std::ranges::to<std::vector>(std::views::keys(reading_->shards()))) {
      if (owned.contains(shard)) continue;
      // Its rows are mixed with the other shards' rows.
      if (reading_->shards().at(shard).has_read()) return drop_reading();
      log_.stop(shard);
      reading_->shards().erase(shard);
    }
  }

  // A move that changes only the version, so that a frozen former owner's next commit is refused.
  void claim(const std::set<Shard>& owned) {
    if (owned == claimed_) return;
    lake_.refresh();
    Change change = lake_.begin();
    for (const Shard shard : owned) {
      if (shard >= std::ssize(lake_.state().shards)) throw Overtaken("the lake moved to another log");
      if (!claimed_.contains(shard)) change.moves[shard] = lake_.state().shards[shard];
    }
    if (const auto committed = lake_.commit(change); !committed) throw Overtaken("{}", committed.error());
  }

  // Looks at the log's bounds for lag, gaps and idle shards. Returns where each shard ends.
  std::map<Shard, Offset> probe() {
    const Time asked_at = context_.clock.now();
    const auto shards = std::ranges::to<std::vector>(std::views::keys(reading_->shards()));
    const std::vector<Bounds> bounds = log_.bounds(shards);
    std::map<Shard, Offset> ends;
    std::size_t stopped = 0;
    for (const auto& [shard, range] : std::views::zip(shards, bounds)) {
      ShardProgress& progress = reading_->shards().at(shard);
      if (const auto gap =
              progress.stopped_by ? progress.stopped_by : find_gap(shard, progress.next(), range)) {
        meet_gap(progress, *gap, gap->to.value_or(range.first));
      } else if (std::exchange(progress.is_interrupted, false)) {
        or_start_again([&] { log_.seek(shard, progress.next()); });
      }
      if (progress.stopped_by) {
        ++stopped;
      } else if (progress.next() == range.end) {
        progress.note_idle(asked_at);
      }
      ends[shard] = range.end;
      gauges_.set_lag(shard, range.end - progress.next());
    }
    gauges_.set_stopped(stopped);
    return ends;
  }

  void meet_gap(ShardProgress& progress, const Gap& gap, Offset resumes_at) {
    // Another compactor may have committed and released those records.
    lake_.refresh();
    or_start_again([&] { reading_->check_current(); });
    if (!options_.accept_gap) {
      if (!progress.stopped_by) say(Level::error, stop_message(gap));
      progress.stopped_by = gap;
      log_.stop(gap.shard);
      return;
    }
    say(Level::warning, describe(gap) + ". Going on, with the gap on record");
    if (!gap.to) flush();
    progress.accept(gap, resumes_at);
    or_start_again([&] { log_.seek(gap.shard, resumes_at); });
  }

  bool has_reached(const std::map<Shard, Offset>& ends) {
    return std::ranges::all_of(reading_->shards(), [&](const auto& shard) {
      return shard.second.stopped_by || shard.second.next() >= ends.at(shard.first);
    });
  }

  // A round of very many small records would leave the cache before it became rows.
  void size_next_round(std::size_t records) {
    constexpr std::size_t records_max = 24'000;
    const std::size_t fitting = round_bytes_ * records_max / std::max(records, records_max / 4);
    round_bytes_ = std::clamp(fitting, round_bytes_min_, options_.round_bytes());
  }

  // False if nothing came.
  bool read(Duration wait) {
    const std::int64_t before = reading_->records();
    std::vector<Fetched::Break> breaks;
    or_start_again([&] {
      const Fetched& fetched = log_.fetch(round_bytes_, wait, workers_);
      size_next_round(fetched.records.size());
      read_.Increment(static_cast<double>(fetched.records.size()));
      breaks = fetched.breaks;
      reading_->take(fetched);
    });
    const std::int64_t count = reading_->records() - before;
    timer_.note_read(context_.clock.now(), count);
    for (const auto& [shard, resumes_at] : breaks) reading_->shards().at(shard).is_interrupted = true;
    for (const auto& [shard, resumes_at] : breaks) {
      ShardProgress& progress = reading_->shards().at(shard);
      if (resumes_at && progress.next() >= log_.bounds({shard})[0].first) {
        meet_gap(progress, {shard, progress.next(), resumes_at, "the log is damaged there"}, *resumes_at);
      }
    }
    return count != 0;
  }

  void commit() {
    require_log();  // Had the topic been made again, its offsets would mean other records.
    or_start_again([&] { reading_->commit(); });
    timer_.note_commit();
    gauges_.note_commit(context_.clock.now());
    has_upkeep_ = true;
    has_new_files_ = true;
  }

  // True if there is more to do at once.
  bool keep_up() {
    const LakeState& state = lake_.state();
    // A full log closes its last segment, which can then go without any new commit.
    if (released_ != state.number || log_.needs_release()) {
      for (const Shard shard : claimed_) {
        if (shard < std::ssize(state.shards))
          log_.release(state.identity.id, shard, state.shards[shard].next);
      }
      released_ = state.number;
    }
    gauges_.set(state, runs_.filter_bytes());
    // These two first: they free the room that a merge may be failing for.
    sealer_.apply_retention();
    if (!claimed_.empty() && clean_.due(context_.clock.now())) sealer_.clean();
    if (sealer_.advance()) return true;
    if (std::exchange(has_new_files_, false)) sealer_.merge_open_hours();
    return false;
  }

  CompactorOptions options_;
  LogReader& log_;
  Lake& lake_;
  Workers workers_;
  CompactorContext context_;
  RunLibrary runs_;
  Sealer sealer_;
  CommitTimer timer_;
  LakeGauges gauges_;
  Counter& read_;
  Counter& dropped_;

  std::unique_ptr<Reading> reading_;  // Null after a fault, until the next step.
  std::set<Shard> claimed_;
  // The first rounds are small: in a new lake most of their events need columns, and so take one thread.
  std::size_t round_bytes_min_ = options_.round_bytes() / 64;
  std::size_t round_bytes_ = round_bytes_min_;
  bool is_bound_ = false;
  bool has_upkeep_ = false;
  bool has_new_files_ = false;
  ChangeNumber released_ = -1;
  Every look_around_{1s};
  Every probe_{3s};
  Every clean_{5min};
  Every ask_retention_{1min};
};

Compactor::Compactor(const CompactorOptions& options, LogReader& log, Lake& lake, const Scratch& scratch,
                     const Clock& clock, Metrics& metrics)
    : state_(std::make_unique<State>(options, log, lake, scratch, clock, metrics)) {}
Compactor::~Compactor() = default;

void Compactor::step(Duration wait) { state_->step(wait); }
void Compactor::drain() { state_->drain(); }
void Compactor::flush() { state_->flush(); }

}  // namespace actionlog
