program free_form
  use prof
  implicit none
  character(len=30) :: name = 'padded'
  integer(8) :: calls, path, before
  real(8) :: inclusive, exclusive
  integer :: step

  call prof_group('hidden', 'debug')
  call prof_group_off('debug')
  call prof_metadata('solver', 'cg  ')
  do step = 1, 2
    call prof_phase_start('step', step)
    call prof_start(name)
    call prof_start('hidden')
    call prof_count('cells', 13_8)
    call prof_count('cells', -3)
    call prof_event('kinds', 1.5)
    call prof_event('kinds', -2)
    call prof_event('kinds', 8_8)
    call prof_event('residual', 1d0 / step)
    call prof_capture(path)
    call prof_stop('hidden')
    call prof_stop('padded')
    call prof_phase_stop('step', int(step, 8))
  end do
  call prof_run_under(path, before)
  call prof_start_with('level', 'n', 3_8)
  call prof_stop_with('level', 'n', 3)
  call prof_run_under(before, path)
  call prof_pause()
  call fixed_form()
  call prof_resume()
  call fixed_form()
  call prof_query('padded', calls, inclusive, exclusive)
  if (calls /= 2 .or. inclusive <= 0) error stop 'query'
end program
