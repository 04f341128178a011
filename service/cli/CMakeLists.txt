find_package(CLI11 CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
actionlog_library(cli actionlog_admin actionlog_collect actionlog_delta actionlog_import actionlog_load actionlog_rewrite CLI11::CLI11
                  tomlplusplus::tomlplusplus)

add_executable(actionlog main/main.cc)
if(NOT ACTIONLOG_SANITIZE)
  find_package(mimalloc CONFIG REQUIRED)
  target_sources(actionlog PRIVATE main/allocator.cc)
  target_link_libraries(actionlog PRIVATE mimalloc)
endif()
target_link_libraries(actionlog PRIVATE actionlog_cli)
