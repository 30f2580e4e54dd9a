! Spends known CPU times in two procedures of a module.
module hydro
  implicit none
  real, volatile :: state = 1
contains
  subroutine riemann()
    real :: start, now
    integer :: i
    call cpu_time(start)
    now = start
    do while (now - start < 0.45)
      do i = 1, 200000
        state = 0.5 * state + 1
      end do
      call cpu_time(now)
    end do
    print '(a, f8.4)', 'hydro::riemann ', now - start
  end subroutine

  subroutine limit()
    real :: start, now
    integer :: i
    call cpu_time(start)
    now = start
    do while (now - start < 0.2)
      do i = 1, 200000
        state = 0.25 * state + 2
      end do
      call cpu_time(now)
    end do
    print '(a, f8.4)', 'hydro::limit ', now - start
  end subroutine
end module

program split
  use hydro
  implicit none
  call riemann()
  call limit()
end program
