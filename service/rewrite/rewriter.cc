#include "rewrite/rewriter.h"

#include <ranges>

#include "lake/stored_forms.h"

namespace actionlog {
namespace {

// These bound the work that a lost race costs, and how long hours go without their _SUCCESS.
constexpr std::size_t batch_hours_max = 48;
constexpr std::size_t batch_bytes_max = 256 * MiB;
constexpr int tries_max = 100;

// Each says what its hour holds once `change` is applied to `contents`.
void stage_manifests(const Lake& lake, std::map<Hour, HourContent>& contents, Change& change) {
  for (auto& [hour, content] : contents) {
    HourChange& edit = change.hours.at(hour);
    if (!edit.is_revision()) continue;
    apply(content, edit);
    const auto upload = lake.store().stage(manifest_path(hour, edit.rewrite->revision));
    upload->write(success_text(lake.layout(), hour, content, edit.rewrite->revision));
    edit.rewrite->token = upload->finish().token;
  }
}

}  // namespace

RewriteTally& RewriteTally::operator+=(const RewriteTally& more) {
  amendments += more.amendments;
  for (const auto count : {&RewriteTally::hours, &RewriteTally::files, &RewriteTally::rows,
                           &RewriteTally::duplicates, &RewriteTally::repeats, &RewriteTally::erased}) {
    this->*count += more.*count;
  }
  return *this;
}

// What the edits of one commit share.
struct HourEdit::Batch {
  const CompactorContext& context;
  bool is_dry_run;
  const MemberTable& member_table;
  // The editor may use a quarter of the memory.
  RowBuffers rows{context, [this] { return context.options.memory_bytes / 4; }, &member_table};
  Bytes texts;
  std::vector<LogRecord> records;  // Their values are in `texts`, which never grows while it holds any.
  std::vector<Arriving> round;
  std::size_t bytes = 0;
};

HourEdit::HourEdit(Batch& batch, Hour hour, Change& change)
    : batch_(batch),
      hour_(hour),
      content_(settled_content(batch.context.lake, hour)),
      change_(change.hours[hour]) {
  const LakeState& state = batch.context.lake.state();
  files_ = kept_files(state, hour, content_);
  rewrite = {
      .seen = content_.amendments, .revision = state.revision_of(hour) + 1, .version = content_.version};
}

ParquetFile HourEdit::open(const DataFile& file) const {
  return open_data_file(batch_.context.lake.store(), batch_.context.scratch, hour_, file);
}

ParquetFile HourEdit::peek(const DataFile& file) const {
  const std::string path = file_path(hour_, file.action, file.name);
  return {batch_.context.lake.store().open(path), path};
}

void HourEdit::add(std::string_view record, LogPlace place, ReadEvent& read) {
  Bytes& texts = batch_.texts;
  const std::size_t bookkeeping_bytes = batch_.round.size() * (sizeof(LogRecord) + sizeof(Arriving));
  if (texts.size() + record.size() + bookkeeping_bytes > texts.capacity()) {
    make_rows();
    texts.reserve(std::max(record.size(), batch_.context.options.round_bytes()));
  }
  texts.append(record);
  record = texts.view().substr(texts.size() - record.size());
  batch_.records.push_back({place.shard, place.offset, {}, record});
  batch_.round.emplace_back(nullptr, read(record), Time(), hour_,
                            &added_);  // While it is in cache.
  batch_.bytes += record.size();
}

void HourEdit::make_rows() {
  const std::int64_t before = added_.rows + added_.rejects;
  for (auto [arriving, record] : std::views::zip(batch_.round, batch_.records)) {
    arriving.record = &record;
    if (batch_.is_dry_run) ++(arriving.event ? added_.rows : added_.rejects);
  }
  if (!batch_.is_dry_run && !batch_.round.empty()) batch_.rows.add(batch_.round);
  has_rows_ |= added_.rows + added_.rejects != before;
  batch_.round.clear();
  batch_.records.clear();
  batch_.texts.clear();
}

Span HourEdit::count_added() {
  make_rows();
  tally.rows += added_.rows;
  return std::exchange(added_, {});
}

void HourEdit::remove(const DataFile& file) {
  change_.removed.push_back(file);
  batch_.bytes += file.bytes;
  ++tally.files;
}

void HourEdit::drop_rows(const DataFile& file, const ParquetFile& opened, const std::vector<bool>& dropped) {
  remove(file);
  if (!batch_.is_dry_run && std::ranges::contains(dropped, false))
    change_.added.push_back(stage_without(batch_.context.output(hour_, file.action), opened, dropped));
}

RewriteTally Rewriter::run(std::span<const Hour> hours, const Editor& edit, bool seals) {
  Run run{edit, seals};
  int tries = 0;
  for (std::size_t done = 0; done < hours.size();) {
    run.has_lost_race |= tries != 0;
    try {
      context_.lake.refresh();
      context_.lake.finish();
      done += run_batch(hours.subspan(done), run);
      tries = 0;
      options_.on_progress(done, hours.size());
    } catch (const Overtaken&) {
      if (++tries == tries_max) throw;
    } catch (const NotFound&) {
      // Only a later commit can excuse a missing file.
      const ChangeNumber seen = context_.lake.state().number;
      context_.lake.refresh();
      if (++tries == tries_max || (tries > 1 && seen == context_.lake.state().number)) throw;
    }
  }
  return run.total;
}

// Returns how many hours are done.
std::size_t Rewriter::run_batch(std::span<const Hour> hours, Run& run) {
  Lake& lake = context_.lake;
  const LakeState& state = lake.state();
  HourEdit::Batch batch{context_, options_.is_dry_run, member_table_};
  Change change = batch.rows.begin();
  std::map<Hour, HourContent> contents;
  RewriteTally tally;
  std::size_t done = 0;
  std::function<void()> on_part_done;
  try {
    while (done < hours.size() && contents.size() < batch_hours_max && batch.bytes < batch_bytes_max &&
           !batch.rows.is_crowded()) {
      const Hour hour = hours[done];
      HourEdit work(batch, hour, change);
      const bool is_open = state.open_hours.contains(hour);
      const bool seals_it =
          run.seals && state.shards.empty() && hour < lake.layout().hour_of(context_.clock.now());
      if (!state.is_sealed(hour) && hour >= state.first_hour && !seals_it) work.rewrite.revision = 0;
      work.is_contested_ = run.has_lost_race && work.rewrite.revision == 0 && !options_.is_dry_run;
      if (hour >= state.kept_from) run.edit(work);
      ensure(batch.records.empty(), "the editor counts what it adds");
      done += work.has_more ? 0 : 1;
      if (work.has_rows_ || !work.change_.removed.empty() || (seals_it && is_open)) {
        work.change_.rewrite = work.rewrite;
        work.tally.amendments = work.rewrite.made;
        work.tally.hours = hour == run.half_done ? 0 : 1;
        contents.emplace(hour, std::move(work.content_));
      } else {
        change.hours.erase(hour);
      }
      tally += work.tally;
      if (work.has_more) {
        on_part_done = std::move(work.on_part_done);
        break;
      }
    }
    if (!options_.is_dry_run) {
      batch.rows.stage(change, {});
      stage_manifests(lake, contents, change);
    }
  } catch (const Error&) {
    lake.abandon(change);
    throw;
  }
  if (!contents.empty() && !options_.is_dry_run) {
    if (const auto committed = lake.commit(change); !committed) throw Overtaken("{}", committed.error());
    options_.on_commit();
  }
  if (on_part_done) {
    run.half_done = hours[done];
    on_part_done();
  }
  run.total += tally;
  return done;
}

}  // namespace actionlog
