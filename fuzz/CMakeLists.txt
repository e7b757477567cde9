if(NOT PROJECTGATE_TESTS)
  return()
endif()

# Defined in every build so that clang-tidy sees them, but only `make fuzz` can link them.
add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS *_fuzz.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE lua lint diff webhook)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
