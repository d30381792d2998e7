# find_package(profmpi) gives these targets, wherever the installed tree has been moved:
#   profmpi::profmpi  for MPI programs; list it before MPI::MPI_C
#   profmpi::prof     for programs without MPI
#   profmpi::reader   to read runs
get_filename_component(_profmpi_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

function(_profmpi_target target library)
  if(TARGET profmpi::${target} OR NOT EXISTS "${_profmpi_prefix}/lib/lib${library}.so")
    return()
  endif()
  # By name rather than by path, since two of them are linker scripts that name further files.
  add_library(profmpi::${target} INTERFACE IMPORTED)
  set_target_properties(profmpi::${target} PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_profmpi_prefix}/include"
    INTERFACE_LINK_DIRECTORIES "${_profmpi_prefix}/lib"
    INTERFACE_LINK_OPTIONS "LINKER:-rpath,${_profmpi_prefix}/lib"
    INTERFACE_LINK_LIBRARIES "${library}")
endfunction()

_profmpi_target(profmpi profmpi)
_profmpi_target(prof prof)
_profmpi_target(reader profread)
unset(_profmpi_prefix)
