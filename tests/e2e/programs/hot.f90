! A hot timer.
program hot
    use tinyprof
    implicit none
    integer :: i
    call tp_initialize()
    call tp_begin('loop')
    do i = 1, 2000000
        call tp_begin('kernel')
        call tp_end('kernel')
    end do
    call tp_end('loop')
    call tp_finalize()
end program
