cmake_minimum_required(VERSION 3.22)
project(own_environment CXX)

find_package(poise REQUIRED)
add_executable(thermostat thermostat.cpp)
target_link_libraries(thermostat PRIVATE poise::core)
