// An AMReX program whose profiler objects outlast AMReX. With -DNEWER it refers to a member that no
// version has yet, and with -DOWN_RUN it starts a run of its own.
#include <AMReX.H>
#include <AMReX_BLProfiler.H>
#include <AMReX_CArena.H>

#ifdef OWN_RUN
#include <tinyprof.h>
#endif

#ifdef NEWER
void newer(void *) __asm__("_ZN5amrex12TinyProfiler5pauseEv") __attribute__((weak));
#endif

int main(int argc, char **argv) {
    BL_PROFILE("before");
    amrex::CArena early;
    early.registerForProfiling("Early Memory");
    void *block = early.alloc(100);
    amrex::Initialize(argc, argv);
#ifdef NEWER
    if (newer)
        newer(nullptr);
#endif
#ifdef OWN_RUN
    if (tp_initialize(argc, argv) != TP_OK)
        return 1;
#endif
    { BL_PROFILE("inside"); }
    early.free(block);
    BL_PROFILE_VAR_NS("after", after);
    amrex::Finalize();
    BL_PROFILE_VAR_START(after);
}
