cmake_minimum_required(VERSION 3.13)
project(client CXX)

find_package(polyloom 99 QUIET)
if(polyloom_FOUND)
  message(FATAL_ERROR "a version from the future was found")
endif()
find_package(polyloom 0.2 REQUIRED)

add_executable(client client.cpp)
set_target_properties(client PROPERTIES CXX_STANDARD 14 CXX_EXTENSIONS OFF NO_SYSTEM_FROM_IMPORTED ON)
target_compile_options(client PRIVATE -Wall -Wextra -Wconversion -Wshadow -pedantic -Werror)
target_link_libraries(client PRIVATE polyloom::polyloom)
