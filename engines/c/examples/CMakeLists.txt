# Builds against an installed reenact: cmake -B build -DCMAKE_PREFIX_PATH=WHERE_IT_IS
cmake_minimum_required(VERSION 3.16)
project(reenact_examples C CXX)

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 11)
find_package(reenact REQUIRED)

add_executable(hunt globals/main.c)
target_link_libraries(hunt reenact::reenact)

find_package(box2d QUIET)
if(box2d_FOUND)
    # Two builds that differ only in whether the compiler may fuse a product with a sum.
    add_executable(boxes boxes/main.cpp)
    add_executable(boxes-fused boxes/main.cpp)
    target_compile_options(boxes PRIVATE -ffp-contract=off)
    target_compile_options(boxes-fused PRIVATE -ffp-contract=fast)
    foreach(target boxes boxes-fused)
        target_link_libraries(${target} reenact::shared box2d::box2d)
        if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
            target_compile_options(${target} PRIVATE -mfma)
        endif()
    endforeach()
endif()
