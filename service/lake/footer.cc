// Each function writes the struct of parquet.thrift that it is named for. The numbers are its fields'.

#include "lake/footer.h"

#include "base/version.h"
#include "lake/thrift_writer.h"

namespace actionlog {
namespace {

using parquet::Encoding;
using parquet::PageType;
using parquet::Repetition;
using Type = ThriftWriter::Type;

// Arrow numbers these otherwise than the format does.
enum ConvertedType : std::uint8_t { converted_utf8 = 0, converted_list = 3, converted_timestamp_micros = 10 };
enum CompressionCodec : std::uint8_t { snappy_codec = 1, zstd_codec = 6 };
// The members of unions.
enum LogicalType : std::uint8_t { logical_string = 1, logical_list = 3, logical_timestamp = 8 };
constexpr int unit_micros = 2;
constexpr int type_defined_order = 1;

parquet::Type::type physical_type(ColumnType type) {
  if (holds_text(type)) return parquet::Type::BYTE_ARRAY;
  if (element_of(type) == ColumnType::boolean) return parquet::Type::BOOLEAN;
  return element_of(type) == ColumnType::real ? parquet::Type::DOUBLE : parquet::Type::INT64;
}

// Readers must otherwise assume that there are NaNs, which JSON cannot spell.
bool counts_nans(const Field& field) { return element_of(field.type) == ColumnType::real; }

void write_schema_element(ThriftWriter& out, std::string_view name, ColumnType type) {
  out.begin_item();
  if (is_list(type)) {
    out.i32(3, Repetition::OPTIONAL).binary(4, name).i32(5, 1).i32(6, converted_list);
    out.begin(10).begin(logical_list).end().end().end();
    out.begin_item().i32(3, Repetition::REPEATED).binary(4, "list").i32(5, 1).end();
    return write_schema_element(out, "element", element_of(type));
  }
  out.i32(1, physical_type(type)).i32(3, Repetition::OPTIONAL).binary(4, name);
  if (holds_text(type)) out.i32(6, converted_utf8).begin(10).begin(logical_string).end().end();
  if (type == ColumnType::time) {
    constexpr bool is_utc = true;
    out.i32(6, converted_timestamp_micros).begin(10).begin(logical_timestamp);
    out.flag(1, is_utc).begin(2).begin(unit_micros).end().end();
    out.end().end();
  }
  out.end();
}

void write_schema(ThriftWriter& out, const std::vector<Field>& fields) {
  const auto lists = std::ranges::count_if(fields, is_list, &Field::type);
  out.list(2, Type::structure, 1 + fields.size() + (2 * lists));
  out.begin_item().i32(3, Repetition::REQUIRED).binary(4, "schema").i32(5, std::ssize(fields)).end();
  for (const Field& field : fields) write_schema_element(out, field.name, field.type);
}

void write_statistics(ThriftWriter& out, const Field& field, const Statistics& statistics) {
  const auto& [nulls, has_values, least, most] = statistics;
  out.begin(12).i64(3, nulls);
  if (has_values) out.binary(5, most.value).binary(6, least.value);
  if (most.is_exact) out.flag(7, *most.is_exact);
  if (least.is_exact) out.flag(8, *least.is_exact);
  if (counts_nans(field)) out.i64(9, 0);
  out.end();
}

void write_column_metadata(ThriftWriter out, const Field& field, const Chunk& chunk, Codec codec) {
  const std::int64_t data_start = chunk.pages.front().start;
  const bool has_dictionary = chunk.start != data_start;
  const bool adds_plain = has_dictionary && !chunk.pages_by_encoding.contains(Encoding::PLAIN);
  out.i32(1, physical_type(field.type));
  out.list(2, Type::i32, (adds_plain ? 2 : 1) + chunk.pages_by_encoding.size());
  if (adds_plain) out.item(Encoding::PLAIN);
  out.item(Encoding::RLE);  // Of the levels.
  for (const auto& [encoding, pages] : chunk.pages_by_encoding) out.item(encoding);
  out.list(3, Type::binary, is_list(field.type) ? 3 : 1).item(field.name);
  if (is_list(field.type)) out.item("list").item("element");
  out.i32(4, codec == Codec::zstd ? zstd_codec : snappy_codec);
  out.i64(5, chunk.levels).i64(6, chunk.raw_bytes).i64(7, chunk.bytes).i64(9, data_start);
  if (has_dictionary) out.i64(11, chunk.start);
  write_statistics(out, field, chunk.statistics);
  const auto count = [&](PageType::type type, Encoding::type encoding, std::int32_t pages) {
    out.begin_item().i32(1, type).i32(2, encoding).i32(3, pages).end();
  };
  out.list(13, Type::structure, (has_dictionary ? 1 : 0) + chunk.pages_by_encoding.size());
  if (has_dictionary) count(PageType::DICTIONARY_PAGE, Encoding::PLAIN, 1);
  for (const auto& [encoding, pages] : chunk.pages_by_encoding) count(PageType::DATA_PAGE, encoding, pages);
  out.end();
}

void write_column_index(ThriftWriter out, const Field& field, const Chunk& chunk) {
  const auto for_each_page = [&](int number, Type type, const auto& write) {
    out.list(number, type, chunk.pages.size());
    for (const Chunk::Page& page : chunk.pages) write(page.statistics);
  };
  for_each_page(1, Type::yes, [&](const Statistics& page) { out.flag_item(!page.has_values); });
  for_each_page(2, Type::binary, [&](const Statistics& page) { out.item(page.least.value); });
  for_each_page(3, Type::binary, [&](const Statistics& page) { out.item(page.most.value); });
  out.i32(4, parquet::BoundaryOrder::Unordered);  // A chunk has too few pages for a search to gain.
  for_each_page(5, Type::i64, [&](const Statistics& page) { out.item(page.nulls); });
  if (counts_nans(field)) for_each_page(8, Type::i64, [&](const Statistics&) { out.item(0); });
  out.end();
}

void write_offset_index(ThriftWriter out, const Chunk& chunk) {
  out.list(1, Type::structure, chunk.pages.size());
  for (const Chunk::Page& page : chunk.pages)
    out.begin_item().i64(1, page.start).i32(2, page.bytes).i64(3, page.first_row).end();
  out.end();
}

}  // namespace

void Footer::add_chunk(const Chunk& chunk) {
  Group& group = groups_.back();
  const Field& field = fields_.at(group.chunks.size());
  if (group.chunks.empty()) group.start = chunk.start;
  group.bytes += chunk.bytes;
  group.raw_bytes += chunk.raw_bytes;
  const auto piece = [&](Bytes& out, const auto& write, const auto&... parts) {
    const std::int64_t start = std::ssize(out);
    write(ThriftWriter(out), parts...);
    return Piece{start, std::ssize(out) - start};
  };
  group.chunks.push_back({piece(metadata_, write_column_metadata, field, chunk, codec_),
                          piece(column_indexes_, write_column_index, field, chunk),
                          piece(offset_indexes_, write_offset_index, chunk)});
}

std::int64_t Footer::rows() const {
  std::int64_t rows = 0;
  for (const Group& group : groups_) rows += group.rows;
  return rows;
}

// FileMetaData, with its RowGroups and their ColumnChunks.
void Footer::write(std::int64_t start, Sink& sink) const {
  sink.write(column_indexes_.view());
  sink.write(offset_indexes_.view());
  const std::int64_t offsets_start = start + std::ssize(column_indexes_);
  Bytes bytes;
  bytes.reserve(2 * metadata_.size());
  ThriftWriter out(bytes);
  out.i32(1, 1);  // The version that the format asks of every writer.
  write_schema(out, fields_);
  out.i64(3, rows()).list(4, Type::structure, groups_.size());
  for (const Group& group : groups_) {
    out.begin_item().list(1, Type::structure, group.chunks.size());
    for (const auto& [metadata, column_index, offset_index] : group.chunks) {
      out.begin_item().i64(2, 0).encoded(3, metadata_.view().substr(metadata.start, metadata.size));
      out.i64(4, offsets_start + offset_index.start).i32(5, offset_index.size);
      out.i64(6, start + column_index.start).i32(7, column_index.size).end();
    }
    out.i64(2, group.raw_bytes).i64(3, group.rows).i64(5, group.start).i64(6, group.bytes).end();
  }
  // parquet-java ignores the bounds of texts unless it can parse this.
  out.binary(6, "actionlog version " + product_version() + " (build release)");
  out.list(7, Type::structure, fields_.size());
  for (std::size_t i = 0; i < fields_.size(); ++i) out.begin_item().begin(type_defined_order).end().end();
  out.end();
  sink.write(bytes.view());
  sink.write(bytes_of(static_cast<std::uint32_t>(bytes.size())));
}

}  // namespace actionlog
