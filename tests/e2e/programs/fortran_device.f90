! Supplied memory, tracked arrays and the synchronize callback, with OpenACC. Each check that fails
! has a stop code of its own.
module device_calls
    use, intrinsic :: iso_c_binding
    implicit none

    type, bind(c) :: counts
        integer(c_size_t) :: held = 0, waits = 0
    end type

    ! gfortran's own module has these only from version 14.
    interface
        type(c_ptr) function acc_malloc(bytes) bind(c)
            import
            integer(c_size_t), value :: bytes
        end function
        subroutine acc_free(address) bind(c)
            import
            type(c_ptr), value :: address
        end subroutine
    end interface

contains

    type(c_ptr) function acquire(user, bytes) bind(c)
        type(c_ptr), value :: user
        integer(c_size_t), value :: bytes
        type(counts), pointer :: seen
        call c_f_pointer(user, seen)
        seen%held = seen%held + bytes
        acquire = acc_malloc(bytes)
    end function

    subroutine release(user, chunk, bytes) bind(c)
        type(c_ptr), value :: user, chunk
        integer(c_size_t), value :: bytes
        type(counts), pointer :: seen
        call c_f_pointer(user, seen)
        seen%held = seen%held - bytes
        call acc_free(chunk)
    end subroutine

    subroutine synchronize(user) bind(c)
        type(c_ptr), value :: user
        type(counts), pointer :: seen
        call c_f_pointer(user, seen)
        seen%waits = seen%waits + 1
        !$acc wait
    end subroutine

    integer function sum_of_indexes(n, cells) result(total)
        integer, intent(in) :: n
        integer :: cells(n), i
        total = 0
        !$acc parallel loop deviceptr(cells) reduction(+: total)
        do i = 1, n
            cells(i) = i
            total = total + cells(i)
        end do
    end function

end module

program fortran_device
    use device_calls
    use tinyprof
    implicit none
    integer, parameter :: MIB = 2**20
    type(counts), target, volatile :: seen
    type(tp_arena) :: device, mapped
    type(c_ptr) :: address
    integer, pointer :: cells(:)
    complex(c_double_complex), allocatable :: waves(:, :, :)
    real :: nothing(0)
    integer :: status

    call tp_initialize()
    call tp_set_device_synchronize(synchronize, c_loc(seen))
    call tp_begin('waits')
    call tp_end('waits')
    call tp_set_device_synchronize()
    call tp_begin('does not wait')
    call tp_end('does not wait')
    if (seen%waits /= 2) error stop 10

    device = tp_arena_create_over('device', acquire, release, c_loc(seen))
    call tp_arena_set(device, TP_OPTION_HELD_LIMIT, 12*MIB)
    call tp_arena_alloc(device, cells, [100])
    if (sum_of_indexes(100, cells) /= 5050 .or. seen%held /= 2*MIB) error stop 11
    call tp_arena_alloc(device, address, 11*MIB, status)
    if (status /= TP_NO_MEMORY .or. index(tp_last_error(), 'held_limit') == 0) error stop 12
    call tp_arena_alloc(device, address, 9_c_int64_t*MIB)
    if (tp_arena_stat(device, TP_STAT_LIVE_BYTES) /= 9*MIB + 400) error stop 13
    call tp_arena_free(device, address)
    if (tp_arena_stat(device, TP_STAT_LIVE_BYTES) /= 400 .or. c_associated(address)) error stop 14
    call tp_arena_set(device, TP_OPTION_LIMIT, -1, status)
    if (status /= TP_BAD_VALUE) error stop 15
    call tp_arena_destroy(device)
    if (seen%held /= 0) error stop 16

    mapped = tp_arena_create('mapped')
    allocate (waves(-1:1, 0:4, 7))
    call tp_arena_track(mapped, waves)
    call tp_arena_track(mapped, nothing)
    call tp_arena_track(mapped, c_loc(seen), 5000000000_c_int64_t)
    if (tp_arena_stat(mapped, TP_STAT_LIVE_BYTES) /= 5000000000_c_int64_t + 105*16) error stop 17
    call tp_arena_track(mapped, waves, status)
    if (status /= TP_BAD_CALL) error stop 18
    call tp_arena_untrack(mapped, waves)
    call tp_arena_untrack(mapped, nothing)
    call tp_arena_untrack(mapped, c_loc(seen))
    if (tp_arena_stat(mapped, TP_STAT_LIVE_BYTES) /= 0) error stop 19
    call tp_arena_untrack(mapped, waves, status)
    if (status /= TP_NOT_FOUND) error stop 20
    call tp_arena_untrack(mapped, waves)
    call tp_finalize()
end program
