find_package(Parquet CONFIG REQUIRED)
pkg_check_modules(lake_libraries REQUIRED IMPORTED_TARGET libdeflate libutf8proc libzstd)
find_package(Snappy CONFIG REQUIRED)
actionlog_library(lake actionlog_log Parquet::parquet_shared Snappy::snappy PkgConfig::lake_libraries)
