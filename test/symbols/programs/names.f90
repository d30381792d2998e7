module solver
contains
  subroutine exchange(comm)
    integer :: comm, status
    call mpi_send(comm, status) ! @send
    comm = status
  end subroutine

  subroutine settle(comm)
    integer :: comm
    call mpi_bcast_f08ts(comm) ! @bcast
  end subroutine
end module

subroutine step(comm)
  integer :: comm
  call inner() ! @inner
  comm = comm + 1
contains
  subroutine inner()
    call mpi_recv(comm) ! @recv
  end subroutine
end subroutine

program heat
  use solver
  integer :: comm
  call mpi_barrier(comm) ! @barrier
  call exchange(comm)
  call settle(comm) ! @settle
  call step(comm)
  print *, comm
end program
