! A field in device memory, with OpenMP offload. With no device, it runs on the host.
!   gfortran -fopenmp offload.f90 $(pkg-config --cflags --libs tinyprof-fortran)
module offload_device
    use, intrinsic :: iso_c_binding
    use omp_lib
    implicit none
contains

    type(c_ptr) function acquire(user, bytes) bind(c)
        type(c_ptr), value :: user
        integer(c_size_t), value :: bytes
        acquire = omp_target_alloc(bytes, omp_get_default_device())
    end function

    subroutine release(user, chunk, bytes) bind(c)
        type(c_ptr), value :: user, chunk
        integer(c_size_t), value :: bytes
        call omp_target_free(chunk, omp_get_default_device())
    end subroutine

    subroutine synchronize(user) bind(c)
        type(c_ptr), value :: user
        !$omp taskwait
    end subroutine

    ! This only launches the kernel, which outlives the call. So it gets device addresses, and maps
    ! no dummy argument. gfortran 12 drops these clauses from a combined directive.
    subroutine advance(n, field, source, is_first)
        integer, value :: n
        real(c_double) :: field(n), source(n)
        logical, value :: is_first
        integer :: i
        !$omp target has_device_addr(field, source) nowait depend(inout: field)
        !$omp teams distribute parallel do
        do i = 1, n
            if (is_first) field(i) = 0
            field(i) = field(i) + source(i)
        end do
        !$omp end target
    end subroutine

    real(c_double) function mean(n, field)
        integer, value :: n
        real(c_double) :: field(n), total
        integer :: i
        total = 0
        !$omp taskwait
        !$omp target has_device_addr(field) map(tofrom: total)
        !$omp teams distribute parallel do reduction(+: total)
        do i = 1, n
            total = total + field(i)
        end do
        !$omp end target
        mean = total/n
    end function

end module

program offload
    use offload_device
    use tinyprof
    implicit none
    integer, parameter :: cells = 1000000
    type(tp_arena) :: device, mapped
    real(c_double), pointer :: field(:)
    real(c_double), allocatable :: source(:)
    integer :: step

    call tp_initialize()
    call tp_set_device_synchronize(synchronize)
    device = tp_arena_create_over('device', acquire, release)
    mapped = tp_arena_create('mapped')

    call tp_begin('setup')
    call tp_arena_alloc(device, field, [cells])
    if (.not. associated(field)) error stop
    allocate (source(cells), source=2.0_c_double)
    !$omp target enter data map(to: source)
    call tp_arena_track(mapped, source)
    call tp_end('setup')

    !$omp target data use_device_addr(source)
    do step = 1, 10
        call tp_begin('advance')
        call advance(cells, field, source, step == 1)
        call tp_end('advance')
        call tp_step()
    end do
    print '(a, f0.1)', 'mean ', mean(cells, field)
    !$omp end target data

    call tp_arena_untrack(mapped, source)
    !$omp target exit data map(delete: source)
    call tp_arena_destroy(device)
    call tp_finalize()
end program
