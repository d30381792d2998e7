! Writes 8000 bytes and reads them back.
program records
  implicit none
  real(8) :: values(1000) = 1
  open (10, file='values.bin', access='stream', form='unformatted')
  write (10) values
  close (10)
  open (10, file='values.bin', access='stream', form='unformatted')
  read (10) values
  close (10)
end program
