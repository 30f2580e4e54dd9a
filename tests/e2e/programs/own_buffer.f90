! Calls the C functions, as a mixed program does. With an argument it stops inside a WRITE.
program own_buffer
    use, intrinsic :: iso_c_binding
    implicit none
    interface
        subroutine tp_initialize(argc, argv) bind(c)
            import
            integer(c_int), value :: argc
            type(c_ptr), value :: argv
        end subroutine
        subroutine tp_flush() bind(c)
        end subroutine
        subroutine tp_finalize() bind(c)
        end subroutine
    end interface
    character(4), volatile :: wrong_format = '(i3)'
    call tp_initialize(0, c_null_ptr)
    print '(a)', 'one'
    call tp_flush()
    print '(a)', 'two'
    call tp_finalize()
    call tp_initialize(0, c_null_ptr)
    print '(a)', 'three'
    if (command_argument_count() > 0) print wrong_format, 1.5
end program
