if(NOT PROJECTGATE_TESTS)
  return()
endif()

add_executable(bench_floor EXCLUDE_FROM_ALL floor.cpp)
target_link_libraries(bench_floor PRIVATE https)

add_executable(bench_load EXCLUDE_FROM_ALL load.cpp)
target_link_libraries(bench_load PRIVATE base PkgConfig::httplib OpenSSL::SSL)
