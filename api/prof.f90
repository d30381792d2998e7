! profmpi's instrumentation for Fortran. Link with -lprofmpi, or with -lprof without MPI.
! The module only declares external procedures, which fixed-form code can call without it.
! Only the module takes several kinds of number; without it, give the kind that comes first.
! Trailing blanks in a name do not count. For another compiler, compile this file with it.
module prof
  implicit none

  interface
    subroutine prof_start(name)
      character(len=*), intent(in) :: name
    end subroutine

    subroutine prof_stop(name)
      character(len=*), intent(in) :: name
    end subroutine

    subroutine prof_group(pattern, groups)
      character(len=*), intent(in) :: pattern, groups
    end subroutine

    subroutine prof_group_on(group)
      character(len=*), intent(in) :: group
    end subroutine

    subroutine prof_group_off(group)
      character(len=*), intent(in) :: group
    end subroutine

    subroutine prof_capture(path)
      integer(kind=selected_int_kind(18)), intent(out) :: path
    end subroutine

    subroutine prof_run_under(path, before)
      integer(kind=selected_int_kind(18)), intent(in) :: path
      integer(kind=selected_int_kind(18)), intent(out) :: before
    end subroutine

    subroutine prof_metadata(key, text)
      character(len=*), intent(in) :: key, text
    end subroutine

    subroutine prof_pause()
    end subroutine

    subroutine prof_resume()
    end subroutine

    subroutine prof_dump()
    end subroutine

    subroutine prof_trace_on()
    end subroutine

    subroutine prof_trace_off()
    end subroutine

    subroutine prof_mark(text)
      character(len=*), intent(in) :: text
    end subroutine

    subroutine prof_query(name, calls, inclusive_s, exclusive_s)
      character(len=*), intent(in) :: name
      integer(kind=selected_int_kind(18)), intent(out) :: calls
      real(kind=selected_real_kind(15)), intent(out) :: inclusive_s, exclusive_s
    end subroutine
  end interface

  interface prof_start_with
    subroutine prof_start_with(name, key, value)
      character(len=*), intent(in) :: name, key
      integer(kind=selected_int_kind(9)), intent(in) :: value
    end subroutine
    subroutine prof_start_with_int64(name, key, value)
      character(len=*), intent(in) :: name, key
      integer(kind=selected_int_kind(18)), intent(in) :: value
    end subroutine
  end interface

  interface prof_stop_with
    subroutine prof_stop_with(name, key, value)
      character(len=*), intent(in) :: name, key
      integer(kind=selected_int_kind(9)), intent(in) :: value
    end subroutine
    subroutine prof_stop_with_int64(name, key, value)
      character(len=*), intent(in) :: name, key
      integer(kind=selected_int_kind(18)), intent(in) :: value
    end subroutine
  end interface

  interface prof_phase_start
    subroutine prof_phase_start(name, step)
      character(len=*), intent(in) :: name
      integer(kind=selected_int_kind(9)), intent(in) :: step
    end subroutine
    subroutine prof_phase_start_int64(name, step)
      character(len=*), intent(in) :: name
      integer(kind=selected_int_kind(18)), intent(in) :: step
    end subroutine
  end interface

  interface prof_phase_stop
    subroutine prof_phase_stop(name, step)
      character(len=*), intent(in) :: name
      integer(kind=selected_int_kind(9)), intent(in) :: step
    end subroutine
    subroutine prof_phase_stop_int64(name, step)
      character(len=*), intent(in) :: name
      integer(kind=selected_int_kind(18)), intent(in) :: step
    end subroutine
  end interface

  interface prof_count
    subroutine prof_count(name, amount)
      character(len=*), intent(in) :: name
      integer(kind=selected_int_kind(18)), intent(in) :: amount
    end subroutine
    subroutine prof_count_int32(name, amount)
      character(len=*), intent(in) :: name
      integer(kind=selected_int_kind(9)), intent(in) :: amount
    end subroutine
  end interface

  interface prof_event
    subroutine prof_event(name, value)
      character(len=*), intent(in) :: name
      real(kind=selected_real_kind(15)), intent(in) :: value
    end subroutine
    subroutine prof_event_real32(name, value)
      character(len=*), intent(in) :: name
      real(kind=selected_real_kind(6)), intent(in) :: value
    end subroutine
    subroutine prof_event_int32(name, value)
      character(len=*), intent(in) :: name
      integer(kind=selected_int_kind(9)), intent(in) :: value
    end subroutine
    subroutine prof_event_int64(name, value)
      character(len=*), intent(in) :: name
      integer(kind=selected_int_kind(18)), intent(in) :: value
    end subroutine
  end interface

  interface prof_event_here
    subroutine prof_event_here(name, value)
      character(len=*), intent(in) :: name
      real(kind=selected_real_kind(15)), intent(in) :: value
    end subroutine
    subroutine prof_event_here_real32(name, value)
      character(len=*), intent(in) :: name
      real(kind=selected_real_kind(6)), intent(in) :: value
    end subroutine
    subroutine prof_event_here_int32(name, value)
      character(len=*), intent(in) :: name
      integer(kind=selected_int_kind(9)), intent(in) :: value
    end subroutine
    subroutine prof_event_here_int64(name, value)
      character(len=*), intent(in) :: name
      integer(kind=selected_int_kind(18)), intent(in) :: value
    end subroutine
  end interface
end module
