! Fortran's side of mpi_moved.c, for two ranks. BINDING is 1 for mpif.h, 2 for `use mpi` and 3 for
! `use mpi_f08`.
#if BINDING == 3
#define HANDLE(kind) type(kind)
#define STATUSES(n) type(MPI_Status) :: statuses(n)
#define STATUS(i) statuses(i)
#define ERROR
#else
#define HANDLE(kind) integer
#define STATUSES(n) integer :: statuses(MPI_STATUS_SIZE, n)
#define STATUS(i) statuses(:, i)
#define ERROR , error
#endif
program moved
  use, intrinsic :: iso_c_binding, only: c_ptr
#if BINDING == 3
  use mpi_f08
#elif BINDING == 2
  use mpi
#endif
  implicit none
#if BINDING == 1
  include 'mpif.h'
#endif
  HANDLE(MPI_Comm) :: comm
  integer :: error, rank, other, way, values(8) = 0
  integer, asynchronous :: got(20, 3)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank ERROR)
  other = 1 - rank
  call MPI_Pcontrol(0)
  call MPI_Barrier(MPI_COMM_WORLD ERROR)
  call MPI_Pcontrol(1)
  do way = 1, 8
    call new_comm(achar(iachar('0') + way))
    call receive(.true.)
    call receive(.false.)
  end do
  call use_file
  call use_window
  call MPI_Finalize(error)

contains

  subroutine new_comm(name)
    character(*), intent(in) :: name
    call MPI_Comm_dup(MPI_COMM_WORLD, comm ERROR)
    call MPI_Comm_set_name(comm, name ERROR)
  end subroutine

  ! The persistent request lies between the others, where no wrong index can find it.
  subroutine receive(ignoring)
    logical, intent(in) :: ignoring
    HANDLE(MPI_Request) :: r(3)
    STATUSES(3)
    integer :: i, finished, done, which(3), count
    logical :: flag
    call MPI_Irecv(got(1, 1), 20, MPI_INTEGER, other, 1, comm, r(1) ERROR)
    call MPI_Recv_init(got(1, 2), 20, MPI_INTEGER, other, 2, comm, r(2) ERROR)
    call MPI_Irecv(got(1, 3), 20, MPI_INTEGER, other, 3, comm, r(3) ERROR)
    call MPI_Start(r(2) ERROR)
    do i = 1, 3
      call MPI_Send(values, 2**(i - 1), MPI_INTEGER, other, i, comm ERROR)
    end do
    finished = 0
    do while (finished < 3)
      flag = .true.
      done = merge(3, 1, way == 5 .or. way == 6)
      i = finished + 1
      if (ignoring) then
        if (way == 1) call MPI_Wait(r(i), MPI_STATUS_IGNORE ERROR)
        if (way == 2) call MPI_Test(r(i), flag, MPI_STATUS_IGNORE ERROR)
        if (way == 3) call MPI_Waitany(3, r, which(1), MPI_STATUS_IGNORE ERROR)
        if (way == 4) call MPI_Testany(3, r, which(1), flag, MPI_STATUS_IGNORE ERROR)
        if (way == 5) call MPI_Waitall(3, r, MPI_STATUSES_IGNORE ERROR)
        if (way == 6) call MPI_Testall(3, r, flag, MPI_STATUSES_IGNORE ERROR)
        if (way == 7) call MPI_Waitsome(3, r, done, which, MPI_STATUSES_IGNORE ERROR)
        if (way == 8) call MPI_Testsome(3, r, done, which, MPI_STATUSES_IGNORE ERROR)
      else
        if (way == 1) call MPI_Wait(r(i), STATUS(1) ERROR)
        if (way == 2) call MPI_Request_get_status(r(i), flag, STATUS(1) ERROR)
        if (way == 2 .and. flag) call MPI_Test(r(i), flag, STATUS(1) ERROR)
        if (way == 3) call MPI_Waitany(3, r, which(1), STATUS(1) ERROR)
        if (way == 4) call MPI_Testany(3, r, which(1), flag, STATUS(1) ERROR)
        if (way == 5) call MPI_Waitall(3, r, statuses ERROR)
        if (way == 6) call MPI_Testall(3, r, flag, statuses ERROR)
        if (way == 7) call MPI_Waitsome(3, r, done, which, statuses ERROR)
        if (way == 8) call MPI_Testsome(3, r, done, which, statuses ERROR)
      end if
      if (flag) finished = finished + done
    end do
    if (.not. ignoring .and. way == 5) then
      call MPI_Get_count(STATUS(3), MPI_INTEGER, count ERROR)
      if (count /= 4) stop 1
    end if
    call MPI_Request_free(r(2) ERROR)
  end subroutine

  subroutine use_file
    HANDLE(MPI_File) :: file
    HANDLE(MPI_Request) :: request
    integer(MPI_OFFSET_KIND) :: start = 0, place
    place = 32 * rank
    call new_comm('file')
    call MPI_File_open(comm, 'data', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file ERROR)
    call MPI_File_set_view(file, start, MPI_BYTE, MPI_BYTE, 'native', MPI_INFO_NULL ERROR)
    call MPI_File_write_at_all(file, place, values, 8, MPI_INTEGER, MPI_STATUS_IGNORE ERROR)
    call MPI_File_sync(file ERROR)
    call MPI_Barrier(comm ERROR)
    call MPI_File_read(file, got, 20, MPI_INTEGER, MPI_STATUS_IGNORE ERROR)
    call MPI_File_iread_at(file, place, got, 3, MPI_INTEGER, request ERROR)
    call MPI_Wait(request, MPI_STATUS_IGNORE ERROR)
    call MPI_File_read_at_all_begin(file, place, got, 2, MPI_INTEGER ERROR)
    call MPI_File_read_at_all_end(file, got, MPI_STATUS_IGNORE ERROR)
    call MPI_File_close(file ERROR)
  end subroutine

  subroutine use_window
    HANDLE(MPI_Win) :: window
    integer(MPI_ADDRESS_KIND) :: bytes = 64, spot = 0
    type(c_ptr) :: base
    call new_comm('window')
    call MPI_Win_allocate(bytes, 4, MPI_INFO_NULL, comm, base, window ERROR)
    call MPI_Win_fence(0, window ERROR)
    call MPI_Put(values, 3, MPI_INTEGER, other, spot, 3, MPI_INTEGER, window ERROR)
    call MPI_Fetch_and_op(values, got, MPI_INTEGER, other, spot + 8, MPI_NO_OP, window ERROR)
    call MPI_Win_fence(0, window ERROR)
    call MPI_Win_free(window ERROR)
  end subroutine
end program
