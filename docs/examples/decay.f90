! Radioactive decay, with parameters, timers and arena memory.
program decay
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use tinyprof
    implicit none
    character(:), allocatable :: title
    real(real64), allocatable :: rates(:)
    real(real64), pointer :: amount(:, :)
    real(real64) :: seconds
    integer(int64) :: calls
    integer :: cells = 100, steps = 1, status, step, i
    type(tp_arena) :: field

    call tp_initialize(status)
    if (status /= TP_OK) stop 1
    title = 'untitled'
    rates = [0.5_real64]
    call tp_params_get_alloc('decay.title', title)
    call tp_params_get_alloc('decay.rates', rates)
    call tp_params_get('decay.cells', cells)
    call tp_params_get('decay.steps', steps)

    call tp_begin('main')
    field = tp_arena_create('field')
    call tp_arena_alloc(field, amount, [cells, size(rates)])
    if (.not. associated(amount)) stop 1
    amount = 1
    do step = 1, steps
        call tp_begin('step')
        do i = 1, size(rates)
            amount(:, i) = amount(:, i)*(1 - rates(i))
        end do
        call tp_end('step')
        call tp_step()
    end do
    call tp_timer_totals('step', calls, seconds)
    print '(2a, f0.3, a, i0, a, es8.2, a)', title, ': ', sum(amount), ' left after ', calls, &
        ' steps, ', seconds, ' s'
    call tp_arena_free(field, amount)
    call tp_end('main')
    call tp_finalize()
end program decay
