! Checks the Fortran module from the inside. The parameter `ending` chooses how the run ends.
program fortran_module
    use, intrinsic :: iso_fortran_env
    use tinyprof
    implicit none
    character(16) :: ending = 'finalize'
    integer :: status

    call tp_initialize(status)
    if (status /= TP_OK) stop 3
    call tp_params_get('ending', ending)
    call tp_begin('main   ')
    if (ending == 'finalize') then
        call timers()
        call parameters()
        call memory()
    else if (ending == 'flush') then
        call tp_flush_local(status)
        call check(status == TP_OK, 'a local flush')
    else if (ending == 'spellings') then
        call spellings()
    else
        call end_badly()
    end if
    call tp_end('main')
    print '(a)', 'last line of the program'
    call tp_finalize()

contains

    subroutine check(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what
        if (holds) return
        write (error_unit, *) 'failed: ', what, ': ', tp_last_error()
        stop 1
    end subroutine

    subroutine timers()
        character(20) :: name
        integer(int64) :: calls
        real(real64) :: seconds
        integer :: i
        !$omp parallel do num_threads(2) private(name)
        do i = 1, 1000
            write (name, '(a, i0)') 'level ', 10**mod(i, 2)
            call tp_begin(name)
            call tp_end(trim(name))
        end do
        call tp_region_begin('init')
        call tp_region_end('init')
        call tp_step()
        call tp_set_label('commit', 'abc ')
        call tp_timer_totals('main', calls, seconds)
        call check(calls == 1 .and. seconds > 0, 'totals')
        call tp_timer_totals('never', calls, status=status)
        call check(calls == 0 .and. status == TP_NOT_FOUND, 'no totals')
    end subroutine

    subroutine spellings()
        real(real64) :: dt = 0, sizes(2) = 0, total = 0
        real(real32) :: single = 0
        integer :: steps = 0
        logical :: restart = .false., flags(2) = [.true., .false.]
        call tp_params_get('dt', dt)
        call tp_params_get('single', single)
        call tp_params_get('sizes', sizes)
        call tp_params_get('sum', total)
        call tp_params_get('steps', steps)
        call tp_params_get('restart', restart)
        call tp_params_get('flags', flags)
        print '(5f9.3, i4, 3l2)', dt, single, sizes, total, steps, restart, flags
    end subroutine

    subroutine parameters()
        integer :: number, three(3), two(2)
        integer(int64) :: big
        real(real32) :: single
        real(real64), allocatable :: reals(:)
        logical, allocatable :: flags(:)
        character(:), allocatable :: text
        character(4), allocatable :: words(:)
        character(4) :: short
        number = 7
        two = 7
        short = 'kept'
        call tp_params_get('absent', number, status)
        call check(status == TP_NOT_FOUND .and. number == 7, 'a missing key')
        call tp_params_get('big', number, status)
        call check(status == TP_BAD_VALUE .and. index(tp_last_error(), 'inputs:2') > 0, 'range')
        call tp_params_get('big  ', big)
        call check(big == 5000000000_int64 .and. number == 7, 'int64')
        call tp_params_get('vast', single, status)
        call check(status == TP_BAD_VALUE, 'the range of real32')
        call tp_params_get('sizes', three(3:1:-1))
        call check(all(three == [6, -8, 4]), 'an array section')
        call tp_params_get('sizes', two, status)
        call check(status == TP_BAD_VALUE .and. all(two == 7), 'the wrong size')
        reals = [1.0_real64]
        call tp_params_get_alloc('absent', reals, status)
        call check(status == TP_NOT_FOUND .and. size(reals) == 1, 'a missing array')
        call tp_params_get_alloc('sizes', reals)
        call check(all(nint(reals) == [4, -8, 6]), 'reals')
        call tp_params_get_alloc('flags', flags)
        call check(all(flags .eqv. [.true., .false.]), 'logicals')
        call tp_params_get_alloc('name', text)
        call check(text == 'two words' .and. len(text) == 9, 'a whole string')
        call tp_params_get('name', short, status)
        call check(status == TP_BAD_VALUE .and. short == 'kept', 'a string that does not fit')
        call tp_params_get_alloc('mixed', words)
        call check(all(words == ['1  ', 'b c']), 'strings')
        call check(tp_params_count('sizes') == 3, 'count')
        call check(.not. tp_params_contains('absent'), 'contains')
        call tp_params_get('name', number)
    end subroutine

    subroutine memory()
        type(tp_arena) :: field, again
        real(real64), pointer, contiguous :: grid(:, :, :)
        complex(real32), pointer :: wave(:)
        integer, pointer :: none(:, :)
        field = tp_arena_create('field')
        again = tp_arena_create('field', status)
        call check(status /= TP_OK, 'a name that is taken')
        call tp_arena_alloc(field, grid, upper=[4, 5, 6], lower=[-1, 0, 1])
        call check(all(lbound(grid) == [-1, 0, 1] .and. ubound(grid) == [4, 5, 6]), 'bounds')
        grid = 2
        call tp_arena_alloc(field, wave, [10])
        call tp_arena_alloc(field, none, [3, 0])
        call check(tp_arena_stat(field, TP_STAT_LIVE_BYTES) == 216*8 + 80, 'live bytes')
        call tp_arena_free(field, none)
        call tp_arena_free(field, grid)
        call tp_arena_free(field, grid)
        call tp_arena_alloc(field, grid, [huge(1), huge(1), huge(1)], status=status)
        call check(status == TP_NO_MEMORY .and. .not. associated(grid), 'an overflowing size')
        call tp_arena_alloc(field, grid, [1, 2], status=status)
        call check(status == TP_BAD_CALL, 'too few bounds')
        call check(tp_arena_stat(field, TP_STAT_FREES) == 2, 'frees')
        call tp_arena_reset(field)
        call check(tp_arena_stat(field, TP_STAT_LIVE_BYTES) == 0, 'reset')
        call tp_arena_destroy(field)
    end subroutine

    subroutine end_badly()
        integer, pointer, volatile :: nowhere
        nullify (nowhere)
        if (ending == 'segfault') call check(nowhere == 0, 'a null pointer')
        error stop 5
    end subroutine

end program fortran_module
