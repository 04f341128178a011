#include <catch2/catch_test_macros.hpp>

#include "unit/store/test_lake.h"

namespace actionlog {

TEST_CASE("a wrong address is refused with its fault") {
  CHECK_THROWS_WITH(open_store("hdfs://127.0.0.1:8020/lake", {}), says("webhdfs://"));
  CHECK_THROWS_WITH(open_store("s3:///lake", {}), says("names no bucket"));
  CHECK_THROWS_WITH(open_store("s3://bucket/a/../b", {}), says("\"..\""));
  CHECK_THROWS_WITH(open_store("webhdfs://127.0.0.1/lake", {}), says("HOST:PORT"));
  CHECK_THROWS_WITH(open_store("webhdfs://127.0.0.1:9870,/lake", {}), says("HOST:PORT"));
}

TEST_CASE("a password in an address is refused and not shown") {
  use_test_credentials();
  for (const auto* address : {"s3://key:hunter2@bucket", "s3://key:hunter2/x@bucket",
                              "webhdfs://me:hunter2/x@127.0.0.1:1", "webhdfs://me:hunter2]/x@127.0.0.1:1"})
    CHECK_THROWS_WITH(open_store(address, {.s3_endpoint = "http://127.0.0.1:1"}),
                      says("password") && !says("hunter2"));
  CHECK_THROWS_WITH(open_store("s3://bucket", {.s3_endpoint = "http://key:hunter2@127.0.0.1:1"}),
                    says("password") && !says("hunter2"));
  CHECK_NOTHROW(open_store("webhdfs://127.0.0.1:1/user/me@REALM", {}));
}

}  // namespace actionlog
