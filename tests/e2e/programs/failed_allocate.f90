! Allocates until the runtime stops the program.
program failed_allocate
    use tinyprof
    implicit none
    real, pointer :: block(:)
    call tp_initialize()
    call tp_begin('refine')
    do
        allocate (block(16384))
        call keep(block)
    end do
contains
    subroutine keep(values)
        real, volatile :: values(:)
        values(1) = 1
    end subroutine
end program
