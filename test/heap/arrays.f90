module arrays
  implicit none
  real(8), allocatable :: field(:, :)
contains
  subroutine make_field(n)
    integer, intent(in) :: n
    allocate(field(n, 1000)) ! the field
    field = 1
  end subroutine
end module

program allocating
  use mpi
  use arrays
  implicit none
  integer :: rank, error
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call make_field(1001 + rank)
  if (sum(field) < 1) stop 3
  deallocate(field)
  call MPI_Finalize(error)
end program
