#include "base/compiler.h"
#include "core/symbols/plumbing.h"
#include "support/test.h"

TEST(containers_and_wrappers_are_plumbing_and_functions_with_a_purpose_are_not) {
    static const char *const plumbing[] = {"operator new[]",
                                           "std::vector<mesh::Cell>::resize",
                                           "_gfortran_internal_pack",
                                           "xmalloc",
                                           "_PyObject_Malloc",
                                           "Perl_safesysrealloc",
                                           "alloc::raw_vec::RawVecInner<A>::finish_grow",
                                           "srealloc",
                                           "LAMMPS_NS::Memory::grow<double>",
                                           "gmx::Allocator<float, gmx::Policy>::allocate",
                                           "amrex::BArena::alloc"};
    static const char *const own[] = {"main",
                                      "allocate_fields",
                                      "big_malloc",
                                      "Domain::AllocateNodePersistent",
                                      "fill<std::vector<int, my::Allocator<int>::rebind>>",
                                      "Allocator::Inner::run",
                                      "standard",
                                      ""};
    for (size_t i = 0; i < TPI_COUNT(plumbing); i++)
        ck_assert_msg(tpi_is_plumbing(plumbing[i]), "%s", plumbing[i]);
    for (size_t i = 0; i < TPI_COUNT(own); i++)
        ck_assert_msg(!tpi_is_plumbing(own[i]), "%s", own[i]);
}
