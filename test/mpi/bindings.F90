! For two ranks. Built with -DBINDING=1 for mpif.h, 2 for `use mpi` and 3 for `use mpi_f08`.
! Beside each call it states the line and bytes that the call must be charged with.
#if BINDING == 3
#define HANDLE(kind) type(kind)
#define ERR
#else
#define HANDLE(kind) integer
#define ERR ,error
#endif
#define STATE(name, sent, received) call state(name, __LINE__, sent, received)

program bindings
#if BINDING == 2
  use mpi
#elif BINDING == 3
  use mpi_f08
#endif
  implicit none
#if BINDING == 1
  include 'mpif.h'
#endif
#if BINDING == 3
  type(MPI_Status) :: status
#else
  integer :: status(MPI_STATUS_SIZE)
#endif
  HANDLE(MPI_Comm) :: world, reversed
  HANDLE(MPI_Request) :: requests(2)
  HANDLE(MPI_File) :: file
  HANDLE(MPI_Datatype) :: types(2), none
  integer :: rank, peer, error, which, done, length, indices(2), ones(2), offsets(2)
  integer, volatile :: a(100), b(100), c(100)
  integer(kind=MPI_ADDRESS_KIND) :: tag_limit
  integer(kind=MPI_OFFSET_KIND) :: offset
  logical :: flag
  double precision :: time
  character(len=MPI_MAX_OBJECT_NAME) :: name
  character(len=40) :: file_name = ' data file'

  call MPI_Init(error)
  world = MPI_COMM_WORLD
  none = MPI_DATATYPE_NULL
  call PMPI_Comm_rank(world, rank, error)
  peer = 1 - rank
  a = rank
  write (name, '(a,i0)') 'stated.', rank
  open (10, file=trim(name))

  call MPI_Sendrecv(a, 3, MPI_INTEGER, peer, 1, b, 99, MPI_INTEGER, peer, 1, world, MPI_STATUS_IGNORE ERR); STATE('Sendrecv', 12, 12)
  if (b(3) /= peer) error stop 'sendrecv'
  if (rank == 0) then
    call MPI_Send(a(1:20:2), 10, MPI_INTEGER, 1, 2, world ERR); STATE('Send', 40, 0)
  else
    call MPI_Recv(b, 99, MPI_INTEGER, 0, 2, world, status ERR); STATE('Recv', 0, 40)
    call MPI_Get_count(status, MPI_INTEGER, length ERR); STATE('Get_count', 0, 0)
    if (length /= 10) error stop 'status'
  end if

  call MPI_Irecv(b, 99, MPI_INTEGER, peer, 3, world, requests(1) ERR); STATE('Irecv', 0, 20)
  call MPI_Isend(a, 5, MPI_INTEGER, peer, 3, world, requests(2) ERR); STATE('Isend', 20, 0)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE ERR); STATE('Waitall', 0, 0)

  call MPI_Irecv(b, 99, MPI_INTEGER, peer, 4, world, requests(1) ERR); STATE('Irecv', 0, 24)
  call MPI_Irecv(c, 99, MPI_INTEGER, peer, 5, world, requests(2) ERR); STATE('Irecv', 0, 28)
  call MPI_Send(a, 7, MPI_INTEGER, peer, 5, world ERR); STATE('Send', 28, 0)
  call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE ERR); STATE('Waitany', 0, 0)
  call MPI_Barrier(world ERR); STATE('Barrier', 0, 0)
  call MPI_Send(a, 6, MPI_INTEGER, peer, 4, world ERR); STATE('Send', 24, 0)
  call MPI_Waitsome(2, requests, done, indices, MPI_STATUSES_IGNORE ERR); STATE('Waitsome', 0, 0)

  call MPI_Comm_split(world, 0, peer, reversed ERR); STATE('Comm_split', 0, 0)
  call MPI_Comm_set_name(reversed, 'other way' ERR); STATE('Comm_set_name', 0, 0)
  call MPI_Comm_get_name(reversed, name, length ERR); STATE('Comm_get_name', 0, 0)
  if (name /= 'other way' .or. length /= 9) error stop 'strings'
  call MPI_Recv_init(b, 99, MPI_INTEGER, rank, 6, reversed, requests(1) ERR); STATE('Recv_init', 0, 0)
  call MPI_Send_init(a, 2, MPI_INTEGER, rank, 6, reversed, requests(2) ERR); STATE('Send_init', 0, 0)
  call MPI_Startall(2, requests ERR); STATE('Startall', 8, 8)
  call MPI_Wait(requests(1), MPI_STATUS_IGNORE ERR); STATE('Wait', 0, 0)
  call MPI_Wait(requests(2), status ERR); STATE('Wait', 0, 0)
  call MPI_Request_free(requests(1) ERR); STATE('Request_free', 0, 0)
  call MPI_Request_free(requests(2) ERR); STATE('Request_free', 0, 0)

  b(rank + 1) = 10 + rank
  call MPI_Allgather(MPI_IN_PLACE, 777, none, b, 1, MPI_INTEGER, world ERR); STATE('Allgather', 4, 4)
  if (b(peer + 1) /= 10 + peer) error stop 'in place'
  ones = 1
  offsets = [0, 8]
  types = MPI_DOUBLE_PRECISION
  call MPI_Alltoallw(a, ones, offsets, types, b, ones, offsets, types, world ERR); STATE('Alltoallw', 16, 16)
  call MPI_Comm_get_attr(world, MPI_TAG_UB, tag_limit, flag ERR); STATE('Comm_get_attr', 0, 0)
  if (.not. flag .or. tag_limit < 32767 .or. tag_limit > huge(1)) error stop 'attribute'
  time = MPI_Wtime(); STATE('Wtime', 0, 0)
  if (time < 0 .or. time > 1d10) error stop 'time'

  offset = 100 * rank
  call MPI_File_open(world, file_name, MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file ERR); STATE('File_open', 0, 0)
  call MPI_File_write_at_all(file, offset, a, 9, MPI_INTEGER, MPI_STATUS_IGNORE ERR); STATE('File_write_at_all', 36, 0)
  call MPI_File_close(file ERR); STATE('File_close', 0, 0)

  call MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN ERR); STATE('Comm_set_errhandler', 0, 0)
  call MPI_Send(a, 1, MPI_INTEGER, 99, 0, world, error); STATE('Send', 0, 0)
  if (error == MPI_SUCCESS) error stop 'error code'
  call PMPI_Barrier(world, error)
  close (10)
  call MPI_Finalize(error)

contains
  subroutine state(routine, line, sent, received)
    character(len=*) :: routine
    integer :: line, sent, received
    write (10, '(a,i0,a,a,3(1x,i0))') 'site ', rank, ' MPI_', routine, line, sent, received
  end subroutine
end program
