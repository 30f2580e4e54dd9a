! Two uneven loops in one region, with a different slow thread in each, and a workshare.
program openmp_regions
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    interface
        subroutine usleep(microseconds) bind(c)
            import :: c_int
            integer(c_int), value :: microseconds
        end subroutine
    end interface
    integer :: step, i, total, squares(300)

    total = 0
    do step = 1, 5
        !$omp parallel num_threads(3)
        !$omp do reduction(+:total)
        do i = 1, 3
            call usleep(merge(40000, 10000, i == 1))
            total = total + i
        end do
        !$omp do schedule(static, 1)
        do i = 1, 3
            call usleep(merge(40000, 10000, i == 3))
        end do
        !$omp workshare
        squares = total**2
        !$omp end workshare
        !$omp end parallel
    end do
    print '(a, i0)', 'result ', sum(squares)
end program
