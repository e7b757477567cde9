# Only `make release` builds it, since not every system has a static libc.
add_executable(launcher EXCLUDE_FROM_ALL main.cpp)
target_link_options(launcher PRIVATE -static)
set_target_properties(launcher PROPERTIES OUTPUT_NAME projectgate-launcher)
