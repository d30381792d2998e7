module solver
contains
    subroutine relax(x)
        real, volatile :: x
        x = x / 2
    end subroutine
end module

subroutine sweep(x)
    use solver
    real :: x
    call relax(x)
    call relax(x)
end subroutine

program heat
    real :: x = 1
    integer :: i
    do i = 1, 3
        call sweep(x)
    end do
end program
