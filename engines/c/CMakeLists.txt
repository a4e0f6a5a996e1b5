# Builds the library with Cargo, and installs it with its headers for CMake and pkg-config.
cmake_minimum_required(VERSION 3.16)

file(STRINGS ../../Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(reenact VERSION ${version} LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
find_program(CARGO cargo REQUIRED)

set(REENACT_CARGO_PROFILE release CACHE STRING "Cargo's profile: release or dev")
set(REENACT_CARGO_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")

string(REPLACE dev debug built "${REENACT_CARGO_PROFILE}")
set(built "${REENACT_CARGO_TARGET_DIR}/${built}")
set(static_name "${CMAKE_STATIC_LIBRARY_PREFIX}reenact_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(shared_name "${CMAKE_SHARED_LIBRARY_PREFIX}reenact_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(shared_folder "${CMAKE_INSTALL_LIBDIR}")
# What Rust's standard library and ours need of the system, when they are linked statically.
if(WIN32)
    set(system_libraries advapi32 bcrypt dbghelp kernel32 ntdll userenv ws2_32)
    set(shared_folder "${CMAKE_INSTALL_BINDIR}")
    install(FILES "${built}/reenact_c.dll.lib" TYPE LIB)
elseif(APPLE)
    set(system_libraries iconv)
else()
    set(system_libraries pthread dl m)
endif()

add_custom_target(reenact_cargo ALL
    COMMAND "${CARGO}" build --locked --package reenact-c --profile ${REENACT_CARGO_PROFILE}
            --target-dir "${REENACT_CARGO_TARGET_DIR}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/reenact")
configure_package_config_file(cmake/reenactConfig.cmake.in reenactConfig.cmake
    INSTALL_DESTINATION "${package_folder}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR shared_folder)
write_basic_package_version_file(reenactConfigVersion.cmake COMPATIBILITY SameMinorVersion)
file(RELATIVE_PATH up_to_prefix "/${CMAKE_INSTALL_LIBDIR}/pkgconfig" "/")
list(JOIN system_libraries " -l" private_libraries)
configure_file(cmake/reenact.pc.in reenact.pc @ONLY)

install(FILES include/reenact.h include/reenact.hpp TYPE INCLUDE)
install(FILES "${built}/${static_name}" TYPE LIB)
install(PROGRAMS "${built}/${shared_name}" DESTINATION "${shared_folder}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/reenactConfig.cmake" "${CMAKE_CURRENT_BINARY_DIR}/reenactConfigVersion.cmake"
    DESTINATION "${package_folder}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/reenact.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
