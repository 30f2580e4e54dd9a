! The odd ranks make a job of their own, and leave out their start-up and their output.
program part
    use mpi_f08
    use tinyprof
    implicit none
    type(MPI_Comm) :: half
    integer :: rank, status
    call tp_mpi_set_communicator(0)
    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_split(MPI_COMM_WORLD, mod(rank, 2), 0, half)
    if (mod(rank, 2) == 1) then
        call tp_mpi_set_communicator(half%MPI_VAL, status)
        if (status /= TP_OK) error stop 'refused'
        call tp_initialize()
        call phase('start')
        call tp_reset()
        call phase('solve')
        call tp_pause()
        call phase('output')
        call tp_resume()
        call phase('solve')
        call tp_finalize()
    end if
    call MPI_Finalize()
contains
    subroutine phase(name)
        character(*), intent(in) :: name
        call tp_begin(name)
        call MPI_Barrier(half)
        call tp_end(name)
        call tp_step()
    end subroutine
end program
