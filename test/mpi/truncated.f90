! MPI_Waitall fails in a status, and the program goes on.
program truncated
  implicit none
  include 'mpif.h'
  integer :: error, a(8), b(8), requests(1), statuses(MPI_STATUS_SIZE, 1)
  call MPI_Init(error)
  call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN, error)
  if (command_argument_count() > 0) then
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN, error)
  end if
  statuses = 123456789
  call MPI_Irecv(b, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, requests(1), error)
  call MPI_Send(a, 8, MPI_INTEGER, 0, 0, MPI_COMM_SELF, error)
  call MPI_Waitall(1, requests, statuses, error)
  print *, 'survived'
  call MPI_Finalize(error)
end program
