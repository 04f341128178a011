find_package(prometheus-cpp CONFIG REQUIRED)
actionlog_library(base prometheus-cpp::core Threads::Threads)
set_source_files_properties(version.cc PROPERTIES COMPILE_DEFINITIONS ACTIONLOG_VERSION="${PROJECT_VERSION}")
