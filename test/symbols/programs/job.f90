module solver
  use mpi
contains
  subroutine settle(status)
    integer :: status
    call MPI_Barrier(MPI_COMM_WORLD, status) ! @barrier
  end subroutine
end module

program heat
  use solver
  integer :: status
  call MPI_Init(status) ! @init
  call settle(status)
  call MPI_Finalize(status)
end program
