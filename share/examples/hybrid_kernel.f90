! The Fortran part of hybrid.cpp.
subroutine kernel(milliseconds) bind(c)
  use iso_c_binding, only: c_int
  use prof
  implicit none
  integer(c_int), value :: milliseconds
  interface
    subroutine keep_busy(milliseconds) bind(c)
      import :: c_int
      integer(c_int), value :: milliseconds
    end subroutine
  end interface

  call prof_start('kernel')
  call keep_busy(milliseconds)
  call prof_stop('kernel')
end subroutine
