! The Fortran module's names and numbers as they were released. It stops if a number has changed.
program released
    use tinyprof, only: tp_pause, tp_resume, tp_reset, tp_mpi_set_communicator
    use tinyprof, only: tp_arena_create_over, tp_acquire, tp_release, tp_arena_track, &
        tp_arena_untrack, tp_arena_set, tp_set_device_synchronize, tp_synchronize, TP_OPTION_LIMIT, &
        TP_OPTION_INIT_SIZE, TP_OPTION_RELEASE_THRESHOLD, TP_OPTION_HELD_LIMIT
    use tinyprof, only: tp_last_error, tp_initialize, tp_flush, tp_flush_local, tp_finalize, &
        tp_set_label, tp_begin, tp_end, tp_region_begin, tp_region_end, tp_step, tp_timer_totals, &
        tp_params_get, tp_params_get_alloc, tp_params_contains, tp_params_count, tp_arena, &
        tp_arena_create, tp_arena_default, tp_arena_alloc, tp_arena_free, tp_arena_reset, &
        tp_arena_destroy, tp_arena_stat, TP_OK, TP_NOT_FOUND, TP_BAD_VALUE, TP_BAD_SYNTAX, &
        TP_IO_ERROR, TP_NO_MEMORY, TP_OVER_LIMIT, TP_BAD_CALL, TP_UNUSED_PARAMS, &
        TP_STAT_LIVE_BYTES, TP_STAT_PEAK_BYTES, TP_STAT_RESIDENT_BYTES, TP_STAT_AVG_BYTES, &
        TP_STAT_ALLOCS, TP_STAT_FREES, TP_STAT_FAILED, TP_STAT_BAD_FREES
    implicit none
    type(tp_arena) :: arena

    if (any([TP_OK, TP_NOT_FOUND, TP_BAD_VALUE, TP_BAD_SYNTAX, TP_IO_ERROR, TP_NO_MEMORY, &
             TP_OVER_LIMIT, TP_BAD_CALL, TP_UNUSED_PARAMS] /= [0, 1, 2, 3, 4, 5, 6, 7, 8])) error stop 1
    if (any([TP_STAT_LIVE_BYTES, TP_STAT_PEAK_BYTES, TP_STAT_RESIDENT_BYTES, TP_STAT_AVG_BYTES, &
             TP_STAT_ALLOCS, TP_STAT_FREES, TP_STAT_FAILED, TP_STAT_BAD_FREES] &
            /= [0, 1, 2, 3, 4, 5, 6, 7])) error stop 2
    if (storage_size(arena) /= storage_size(arena%handle)) error stop 3
    if (any([TP_OPTION_LIMIT, TP_OPTION_INIT_SIZE, TP_OPTION_RELEASE_THRESHOLD, &
             TP_OPTION_HELD_LIMIT] /= [0, 1, 2, 3])) error stop 4
end program
