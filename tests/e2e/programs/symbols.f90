! Procedures for test_symbols.py to name. It is never run.
module hydro
   implicit none
contains
   subroutine riemann(cells)
      real, intent(inout) :: cells(:)
      integer :: i
      !$omp parallel do
      do i = 1, size(cells)
         cells(i) = sqrt(cells(i))
      end do
   end subroutine riemann
end module hydro

subroutine legacy()
   print *, 'legacy'
end subroutine legacy

program symbols
   use hydro
   implicit none
   interface
      subroutine legacy()
      end subroutine legacy
   end interface
   real :: cells(10) = 1
   call riemann(cells)
   call legacy()
end program symbols
