#include "store/s3_store.h"

#include <aws/core/Aws.h>
#include <aws/core/client/RetryStrategy.h>
#include <aws/core/platform/Environment.h>
#include <aws/core/utils/HashingUtils.h>
#include <aws/s3/S3Client.h>
#include <aws/s3/model/AbortMultipartUploadRequest.h>
#include <aws/s3/model/CompleteMultipartUploadRequest.h>
#include <aws/s3/model/CreateMultipartUploadRequest.h>
#include <aws/s3/model/DeleteObjectRequest.h>
#include <aws/s3/model/DeleteObjectsRequest.h>
#include <aws/s3/model/GetObjectRequest.h>
#include <aws/s3/model/HeadObjectRequest.h>
#include <aws/s3/model/ListMultipartUploadsRequest.h>
#include <aws/s3/model/ListObjectsV2Request.h>
#include <aws/s3/model/ListPartsRequest.h>
#include <aws/s3/model/PutObjectRequest.h>
#include <aws/s3/model/UploadPartRequest.h>

#include <mutex>
#include <ranges>
#include <spanstream>

#include "base/address.h"
#include "base/bytes.h"
#include "base/error.h"
#include "base/random.h"
#include "store/in_parallel.h"

namespace actionlog {
namespace {

namespace model = Aws::S3::Model;
using Aws::Environment::GetEnv;
using Aws::Http::HttpResponseCode;
using Aws::S3::S3Error;
using Aws::S3::S3Errors;
using Aws::Utils::HashingUtils;

constexpr std::size_t part_bytes = 8 * MiB;  // S3 wants at least 5 MiB, and at most 10,000 parts.
constexpr std::size_t keys_per_delete_max = 1000;
constexpr long connect_ms_max = 2000;
constexpr long silence_ms_max = 10000;

// A failed request costs a compactor all that it has read, or an import its run. Yet callers start again
// by themselves, so an outage should reach them soon.
class Retries final : public Aws::Client::RetryStrategy {
 public:
  using Failure = Aws::Client::AWSError<Aws::Client::CoreErrors>;

  bool ShouldRetry(const Failure& failure, long retries) const override {
    return retries < retries_max(failure);
  }

  // Uneven, so that requests which were refused together do not come back together.
  long CalculateDelayBeforeNextRetry(const Failure& /*failure*/, long retries) const override {
    const long least_ms = 50L << retries;
    return least_ms + static_cast<long>(random_seed() % least_ms);
  }

 private:
  // By the status too: the SDK never repeats an error whose name it does not know.
  static long retries_max(const Failure& failure) {
    using enum Aws::Client::CoreErrors;
    const int status = static_cast<int>(failure.GetResponseCode());
    if (failure.GetErrorType() == NETWORK_CONNECTION) return 1;
    // Amazon throttles a busy prefix while it scales. SlowDown can also come inside a 200.
    if (status == 503 || status == 429 || failure.GetErrorType() == SLOW_DOWN) return 7;
    // 409 says that another write of the key was under way, and not whether it won.
    return status == 409 || status >= 500 || failure.ShouldRetry() ? 3 : 0;
  }
};

// It is never shut down: that would have to follow the last use on every thread.
void start_sdk() {
  static std::once_flag once;
  std::call_once(once, [] {
    Aws::SDKOptions options;
    options.httpOptions.installSigPipeHandler = true;
    Aws::InitAPI(options);
  });
}

Aws::S3::S3ClientConfiguration configure(const StoreOptions& options) {
  const std::string endpoint = s3_endpoint_of(options);

  // Asking instance metadata for a region takes seconds outside EC2. Credentials may still come from there.
  const bool needs_no_region = !endpoint.empty() || !options.s3_region.empty();
  Aws::S3::S3ClientConfiguration config({.shouldDisableIMDS = needs_no_region});
  config.disableIMDS =
      Aws::Utils::StringUtils::CaselessCompare(GetEnv("AWS_EC2_METADATA_DISABLED").c_str(), "true");
  config.credentialProviderConfig.imdsConfig.disableImds = config.disableIMDS;

  if (!options.s3_region.empty()) config.region = config.credentialProviderConfig.region = options.s3_region;
  if (!endpoint.empty()) config.endpointOverride = endpoint;
  config.useVirtualAddressing = endpoint.empty();
  config.caFile = GetEnv("AWS_CA_BUNDLE");
  config.connectTimeoutMs = connect_ms_max;
  config.requestTimeoutMs = silence_ms_max;
  config.retryStrategy = std::make_shared<Retries>();
  // Many servers lack the SDK's trailing checksums. All of them check Content-MD5.
  config.checksumConfig.requestChecksumCalculation = Aws::Client::RequestChecksumCalculation::WHEN_REQUIRED;
  config.checksumConfig.responseChecksumValidation = Aws::Client::ResponseChecksumValidation::WHEN_REQUIRED;
  return config;
}

// Lends `bytes` to the request without a copy.
template <typename Request>
void set_body(Request& request, std::string_view bytes) {
  const std::span<char> lent(const_cast<char*>(bytes.data()), bytes.size());
  const auto body = std::make_shared<std::spanstream>(lent, std::ios::in);
  request.SetContentMD5(HashingUtils::Base64Encode(HashingUtils::CalculateMD5(*body)));
  request.SetContentLength(static_cast<long long>(bytes.size()));
  request.SetContentType("application/octet-stream");
  request.SetBody(body);
}

Time time_of(const Aws::Utils::DateTime& time) { return Time(std::chrono::milliseconds(time.Millis())); }

// XML has no spelling for most control characters, U+FFFE or U+FFFF.
bool fits_xml(std::string_view key) {
  return std::ranges::none_of(key, [](unsigned char byte) { return byte < ' '; }) &&
         !key.contains("\xEF\xBF\xBE") && !key.contains("\xEF\xBF\xBF");
}

// A lake may share its prefix with other programs, or lie above another lake. Their uploads are no leftovers.
bool is_in_lake(std::string_view path) {
  return path.starts_with("day=") || path.starts_with("_actionlog/") || path.starts_with("_delta_log/");
}

std::string cause_of(const S3Error& error) {
  const int status = static_cast<int>(error.GetResponseCode());
  if (error.GetErrorType() == S3Errors::NETWORK_CONNECTION) {
    return std::format("the server is unreachable ({})", error.GetMessage());
  }
  if (error.GetErrorType() == S3Errors::NO_SUCH_BUCKET) return "the bucket does not exist";
  std::string said = error.GetMessage();
  if (!error.GetExceptionName().empty()) said = error.GetExceptionName() + ": " + said;
  if (status == 401 || status == 403) return std::format("access is denied ({})", said);
  return status > 0 ? std::format("HTTP {} {}", status, said) : said;
}

class S3Store final : public Store {
 public:
  S3Store(const Address& address, const Aws::S3::S3ClientConfiguration& config)
      : bucket_(address.authority),
        root_(address.path.empty() ? "" : address.path + "/"),
        at_endpoint_(config.endpointOverride.empty() ? "" : " at " + config.endpointOverride),
        client_(config) {}

  std::unique_ptr<Blob> open(const std::string& path) override {
    const auto head = client_.HeadObject(about<model::HeadObjectRequest>(path));
    if (head.IsSuccess()) {
      return std::make_unique<Object>(*this, path, head.GetResult().GetContentLength(),
                                      head.GetResult().GetETag());
    }
    if (head.GetError().ShouldRetry()) fail("open", path, head.GetError());
    // The answer to HEAD has no body, so only a GET tells a missing bucket from a missing key.
    check("open", path, client_.GetObject(about<model::GetObjectRequest>(path).WithRange("bytes=0-0")));
    if (head.GetError().GetResponseCode() == HttpResponseCode::NOT_FOUND) gone("open", path);
    fail("open", path, head.GetError());
  }

  std::optional<std::string> read(const std::string& path) override {
    const auto got = client_.GetObject(about<model::GetObjectRequest>(path));
    if (failed_with(got, S3Errors::NO_SUCH_KEY)) return std::nullopt;
    std::string content(check("read", path, got).GetContentLength(), '\0');
    take_body(path, got.GetResult(), content);
    return content;
  }

  std::vector<Entry> list(const std::string& folder) override {
    std::vector<Entry> entries;
    for_each_page(folder, Depth::children, [&](std::vector<Entry> page) {
      // An empty name is the marker that consoles write for the folder itself.
      std::erase_if(page, [](const Entry& entry) { return entry.name.empty(); });
      entries.append_range(page | std::views::as_rvalue);
    });
    std::ranges::sort(entries, {}, &Entry::name);
    return entries;
  }

  bool create(const std::string& path, std::string_view content) override {
    auto request = about<model::PutObjectRequest>(path);
    request.SetIfNoneMatch("*");
    set_body(request, content);
    const auto put = client_.PutObject(request);
    if (fails_its_condition(put)) return false;
    check("create", path, put);
    return true;
  }

  std::unique_ptr<Upload> stage(const std::string& path) override {
    return std::make_unique<MultipartUpload>(*this, path);
  }

  void publish(std::span<const Staged> files) override {
    in_parallel(files, [this](const Staged& file) { complete(file); });
  }

  void discard(const Staged& file) override {
    const auto aborted = client_.AbortMultipartUpload(
        about<model::AbortMultipartUploadRequest>(file.path).WithUploadId(upload_id(file)));
    if (!failed_with(aborted, S3Errors::NO_SUCH_UPLOAD)) check("discard", file.path, aborted);
  }

  std::vector<Leftover> leftovers() override {
    std::vector<Leftover> found;
    auto request = model::ListMultipartUploadsRequest().WithBucket(bucket_).WithPrefix(root_);
    while (true) {
      const auto listed = client_.ListMultipartUploads(request);
      const auto& page = check("list the uploads of", "", listed);
      for (const model::MultipartUpload& upload : page.GetUploads()) {
        if (!upload.GetKey().starts_with(root_)) continue;
        Staged staged{upload.GetKey().substr(root_.size()), upload.GetUploadId()};
        if (!is_in_lake(staged.path)) continue;
        const Time began =
            upload.InitiatedHasBeenSet() ? time_of(upload.GetInitiated()) : first_part_time(staged);
        found.push_back({std::move(staged), began});
      }
      if (!page.GetIsTruncated()) return found;
      if (page.GetNextKeyMarker() == request.GetKeyMarker() &&
          page.GetNextUploadIdMarker() == request.GetUploadIdMarker()) {
        throw Error("cannot list the uploads of {}: the server repeats a page", describe(""));
      }
      request.SetKeyMarker(page.GetNextKeyMarker());
      request.SetUploadIdMarker(page.GetNextUploadIdMarker());
    }
  }

  void remove(std::span<const std::string> paths) override {
    for (const auto batch : paths | std::views::chunk(keys_per_delete_max)) remove_batch(batch);
  }

  void remove_tree(const std::string& folder) override {
    ensure(!folder.empty(), "the root of a store is never removed");
    for_each_page(folder, Depth::descendants, [&](const std::vector<Entry>& page) {
      std::vector<std::string> paths;
      paths.reserve(page.size());
      for (const Entry& entry : page) paths.push_back(folder + "/" + entry.name);
      remove(paths);
    });
    remove_empty_folders(folder);
  }

 private:
  class Object final : public Blob {
   public:
    Object(S3Store& store, std::string path, std::uint64_t size, std::string etag)
        : store_(store), path_(std::move(path)), size_(size), etag_(std::move(etag)) {}

    std::uint64_t size() const override { return size_; }

    void read_at(std::uint64_t offset, std::span<char> into) const override {
      if (into.empty()) return;
      if (offset + into.size() > size_) {
        throw Error("cannot read {}: it ends early, at byte {}", store_.describe(path_), size_);
      }
      const auto got =
          store_.client_.GetObject(store_.about<model::GetObjectRequest>(path_).WithIfMatch(etag_).WithRange(
              std::format("bytes={}-{}", offset, offset + into.size() - 1)));
      if (fails_its_condition(got)) store_.gone("read", path_);  // Another object has its name now.
      store_.take_body(path_, store_.check("read", path_, got), into);
    }

   private:
    S3Store& store_;
    std::string path_;
    std::uint64_t size_;
    std::string etag_;
  };

  // Its token is the upload's id, then each part's ETag without the quotes, with spaces between.
  class MultipartUpload final : public Upload {
   public:
    MultipartUpload(S3Store& store, std::string path) : store_(store), staged_{std::move(path), ""} {}

    void write(std::string_view bytes) override {
      while (!bytes.empty()) {
        const std::string_view piece = bytes.substr(0, part_bytes - part_.size());
        part_.reserve(std::bit_ceil(part_.size() + piece.size()));
        part_.append(piece);
        bytes.remove_prefix(piece.size());
        if (part_.size() == part_bytes) send_part();
      }
    }

    Staged finish() override {
      if (!part_.empty() || parts_sent_ == 0) send_part();
      part_ = {};
      return staged_;
    }

   private:
    void send_part() {
      const std::string& path = staged_.path;
      if (staged_.token.empty()) {
        auto begin = store_.about<model::CreateMultipartUploadRequest>(path);
        begin.SetContentType("application/octet-stream");
        staged_.token =
            store_.check("upload", path, store_.client_.CreateMultipartUpload(begin)).GetUploadId();
      }
      auto request = store_.about<model::UploadPartRequest>(path);
      request.SetUploadId(upload_id(staged_));
      request.SetPartNumber(parts_sent_ + 1);
      set_body(request, part_.view());
      std::string etag = store_.check("upload", path, store_.client_.UploadPart(request)).GetETag();
      std::erase(etag, '"');
      staged_.token += " " + etag;
      ++parts_sent_;
      part_.clear();
    }

    S3Store& store_;
    Staged staged_;
    Bytes part_;
    int parts_sent_ = 0;
  };

  enum class Depth : std::uint8_t { children, descendants };

  static std::string upload_id(const Staged& file) { return file.token.substr(0, file.token.find(' ')); }

  // Amazon may drop an upload whose key was deleted after it began, and still say that it completed. So a
  // path must not be removed while a file for it is staged.
  void complete(const Staged& file) {
    model::CompletedMultipartUpload parts;
    int number = 0;
    for (const auto etag : file.token | std::views::split(' ') | std::views::drop(1)) {
      parts.AddParts(model::CompletedPart().WithPartNumber(++number).WithETag(
          std::format("\"{}\"", std::string_view(etag))));
    }
    const auto completed =
        client_.CompleteMultipartUpload(about<model::CompleteMultipartUploadRequest>(file.path)
                                            .WithUploadId(upload_id(file))
                                            .WithMultipartUpload(std::move(parts)));
    if (failed_with(completed, S3Errors::NO_SUCH_UPLOAD)) return;
    // The 200 is sent before the work is done, and the SDK takes one whose result never follows for a
    // success.
    const auto& result = check("publish", file.path, completed);
    if (result.GetKey().empty() && result.GetETag().empty())
      throw Error("cannot publish {}: the server's answer ends before its result", describe(file.path));
  }

  // For servers that do not say when an upload began. In doubt it is new, which keeps it from clean-up.
  Time first_part_time(const Staged& file) {
    const auto listed =
        client_.ListParts(about<model::ListPartsRequest>(file.path).WithUploadId(file.token).WithMaxParts(1));
    if (failed_with(listed, S3Errors::NO_SUCH_UPLOAD)) return system_clock().now();
    const auto& parts = check("list the parts of", file.path, listed).GetParts();
    return parts.empty() ? system_clock().now() : time_of(parts.front().GetLastModified());
  }

  // Names are relative to `folder`.
  void for_each_page(const std::string& folder, Depth depth,
                     const std::function<void(std::vector<Entry>)>& take) {
    const std::string prefix = folder.empty() ? root_ : root_ + folder + "/";
    auto request = model::ListObjectsV2Request().WithBucket(bucket_).WithPrefix(prefix);
    request.SetEncodingType(model::EncodingType::url);
    if (depth == Depth::children) request.SetDelimiter("/");
    while (true) {
      const auto listed = client_.ListObjectsV2(request);
      const auto& page = check("list", folder, listed);
      const auto name_of = [&](const std::string& listed_key) {
        const bool encoded = page.GetEncodingType() == model::EncodingType::url;
        const std::string key = encoded ? Aws::Utils::StringUtils::URLDecode(listed_key.c_str()) : listed_key;
        if (!key.starts_with(prefix))
          throw Error("cannot list {}: the server answers with {}", describe(folder), key);
        return key.substr(prefix.size());
      };
      std::vector<Entry> entries;
      for (const model::Object& object : page.GetContents()) {
        entries.push_back({name_of(object.GetKey()), false, static_cast<std::uint64_t>(object.GetSize()),
                           time_of(object.GetLastModified())});
      }
      for (const model::CommonPrefix& child : page.GetCommonPrefixes()) {
        const std::string name = name_of(child.GetPrefix());
        entries.push_back({name.substr(0, name.find('/')), true});
      }
      take(std::move(entries));
      if (!page.GetIsTruncated()) return;
      if (page.GetNextContinuationToken() == request.GetContinuationToken()) {
        throw Error("cannot list {}: the server repeats a page", describe(folder));
      }
      request.SetContinuationToken(page.GetNextContinuationToken());
    }
  }

  // Amazon has no folders, but servers built on a file system go on listing the ones that were emptied.
  void remove_empty_folders(const std::string& folder) {
    for (const Entry& entry : list(folder)) {
      if (entry.is_folder) remove_empty_folders(folder + "/" + entry.name);
    }
    check("remove", folder, client_.DeleteObject(about<model::DeleteObjectRequest>(folder + "/")));
  }

  void remove_batch(std::span<const std::string> paths) {
    model::Delete batch;
    for (const std::string& path : paths) {
      if (fits_xml(root_ + path)) {
        batch.AddObjects(model::ObjectIdentifier().WithKey(root_ + path));
      } else {
        check("remove", path, client_.DeleteObject(about<model::DeleteObjectRequest>(path)));
      }
    }
    if (batch.GetObjects().empty()) return;
    auto request = model::DeleteObjectsRequest().WithBucket(bucket_).WithDelete(batch.WithQuiet(true));
    request.SetAdditionalCustomHeaderValue(
        "content-md5", HashingUtils::Base64Encode(HashingUtils::CalculateMD5(request.SerializePayload())));
    const auto deleted = client_.DeleteObjects(request);
    for (const model::Error& refusal : check("remove", paths.front(), deleted).GetErrors()) {
      if (refusal.GetCode() == "NoSuchKey") continue;
      throw Error("cannot remove s3://{}/{}{}: {}: {}", bucket_, refusal.GetKey(), at_endpoint_,
                  refusal.GetCode(), refusal.GetMessage());
    }
  }

  void take_body(const std::string& path, const model::GetObjectResult& result, std::span<char> into) const {
    const auto size = static_cast<std::streamsize>(into.size());
    if (result.GetContentLength() != size || !result.GetBody().read(into.data(), size)) {
      throw Error("cannot read {}: the server did not send the {} bytes asked for", describe(path), size);
    }
  }

  template <typename Request>
  Request about(const std::string& path) const {
    Request request;
    request.SetBucket(bucket_);
    request.SetKey(root_ + path);
    return request;
  }

  template <typename Result>
  static bool failed_with(const Aws::Utils::Outcome<Result, S3Error>& outcome, S3Errors type) {
    return !outcome.IsSuccess() && outcome.GetError().GetErrorType() == type;
  }

  template <typename Result>
  static bool fails_its_condition(const Aws::Utils::Outcome<Result, S3Error>& outcome) {
    return !outcome.IsSuccess() &&
           outcome.GetError().GetResponseCode() == HttpResponseCode::PRECONDITION_FAILED;
  }

  template <typename Result>
  const Result& check(std::string_view verb, const std::string& path,
                      const Aws::Utils::Outcome<Result, S3Error>& outcome) const {
    if (!outcome.IsSuccess()) fail(verb, path, outcome.GetError());
    return outcome.GetResult();
  }

  [[noreturn]] void fail(std::string_view verb, const std::string& path, const S3Error& error) const {
    if (error.GetErrorType() == S3Errors::NO_SUCH_KEY) gone(verb, path);
    throw Error("cannot {} {}: {}", verb, describe(path), cause_of(error));
  }

  [[noreturn]] void gone(std::string_view verb, const std::string& path) const {
    throw NotFound("cannot {} {}: it does not exist", verb, describe(path));
  }

  std::string describe(std::string_view path) const {
    return std::format("s3://{}/{}{}{}", bucket_, root_, path, at_endpoint_);
  }

  std::string bucket_;
  std::string root_;  // Empty, or ends with "/".
  std::string at_endpoint_;
  Aws::S3::S3Client client_;
};

}  // namespace

std::unique_ptr<Store> open_s3_store(const Address& address, const StoreOptions& options) {
  start_sdk();
  return std::make_unique<S3Store>(address, configure(options));
}

std::string s3_endpoint_of(const StoreOptions& options) {
  std::string endpoint = options.s3_endpoint;
  for (const char* variable : {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}) {
    if (endpoint.empty()) endpoint = GetEnv(variable);
  }
  // Every error and table definition would show it.
  refuse_password(endpoint, "the S3 endpoint");
  return endpoint;
}

}  // namespace actionlog
