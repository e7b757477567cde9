if(NOT PROJECTGATE_TESTS)
  return()
endif()

# Every build has their objects, so clang-tidy sees them, but only `make fuzz` can link the fuzzers.
add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS *_fuzz.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_library(${name}_object OBJECT EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name}_object PUBLIC lua lint diff webhook libjq)

  add_executable(${name} EXCLUDE_FROM_ALL)
  target_link_libraries(${name} PRIVATE ${name}_object)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
