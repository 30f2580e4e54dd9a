# The C++ header, and the AMReX adapter. Applications compile it, so that `make` needs no AMReX.

INSTALL_FILES += include/tinyprof.hpp:include src/bindings/amrex/tinyprof_amrex.cpp:share/tinyprof \
    src/bindings/amrex/tinyprof_amrex.cu:share/tinyprof src/bindings/amrex/Make.tinyprof:share/tinyprof
