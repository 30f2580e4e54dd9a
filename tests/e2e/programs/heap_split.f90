! At its peak it holds 8 MiB from ALLOCATE, 4 MiB from an assignment and 2 MiB in an automatic array.
module hydro
  implicit none
  real(8), allocatable :: density(:), pressure(:)
contains
  subroutine build(n)
    integer, intent(in) :: n
    allocate (density(n))
    density = 1
  end subroutine

  subroutine derive(n)
    integer, intent(in) :: n
    pressure = density(1:n)
  end subroutine

  subroutine sweep(n)
    integer, intent(in) :: n
    real(8), volatile :: flux(n)
    flux = pressure(1:n)
    density(1) = sum(flux)
  end subroutine
end module

program split
  use hydro
  implicit none
  integer, volatile :: n
  n = 2**20
  call build(n)
  call derive(n/2)
  call sweep(n/4)
  deallocate (pressure)
  print '(f8.1)', density(1)
end program
