"""The heap's add-on does a program no harm, whenever and with whatever it allocates."""
import os
import unittest

from heap_support import MIB, RUN, HeapCase, callers
from support import build, heavy, run


def manners(*flags):
    return build("heap_manners.c", *flags)


def module():
    return build("heap_module.c", "-shared", "-fPIC", "-fno-builtin")


def library(name):
    path = run("gcc", f"-print-file-name={name}").stdout.strip()
    if not os.path.isabs(path):
        raise unittest.SkipTest(f"{name} was not found")
    return path


class Moments(HeapCase):
    def test_a_block_from_before_it_started_can_be_resized_and_freed(self):
        heap = self.play(*RUN, manners(), "frees_an_early_block")
        self.assert_near(heap["peak_bytes"], 3 * MIB)
        self.assert_near(heap["live_bytes"], 2 * MIB)

    def test_a_library_may_allocate_before_main_and_as_the_process_ends(self):
        heap = self.play(*RUN, manners("-Wl,--no-as-needed", module()), "allocates_after_exit")
        self.assertEqual(self.done.stdout, "late\n")
        self.assert_near(heap["live_bytes"], 0)

    def test_children_and_handlers_of_fork_allocate_while_threads_do(self):
        self.play(*RUN, manners(), "forks_while_threads_allocate")

    def test_blocks_outlive_their_threads(self):
        heap = self.play(*RUN, manners(), "threads_end")
        self.assert_near(heap["live_bytes"], 100 * MIB, MIB / 2)

    def test_modules_come_and_go(self):
        heap = self.play(*RUN, manners(), module(), "loads_a_module")
        self.assert_near(heap["peak_bytes"], 4 * MIB)

    def test_fibres_may_reuse_a_stack(self):
        self.assert_near(self.play(*RUN, manners(), "runs_fibres")["peak_bytes"], MIB)

    def test_a_stack_may_end_in_an_address_that_is_no_code(self):
        self.assert_held(self.play(*RUN, manners(), "has_a_stack_that_ends_in_nonsense"),
                         {"take": 3 * MIB})

    def test_a_refusal_is_no_cancellation_point(self):
        self.assertEqual(self.play(*RUN, manners(), "is_refused_while_cancelled")["failed"], 1)

    def test_errno_and_the_floating_point_flags_are_the_programs(self):
        self.assertEqual(self.play(*RUN, manners(), "keeps_errno_and_flags")["failed"], 1)


class Allocators(HeapCase):
    def assert_keeps(self, program, env=None):
        """It gets the blocks that it gets alone, which are not glibc's."""
        alone = self.call(program, "tells_its_allocator", env=env).stdout
        self.assertNotEqual(alone, self.call(manners(), "tells_its_allocator").stdout)
        heap = self.play(*RUN, program, "tells_its_allocator", env=env)
        self.assertEqual(self.done.stdout, alone)
        return heap

    def check(self, name):
        path = library(name)
        for program, env in (manners("-Wl,--no-as-needed", path), {}), (manners(),
                                                                        {"LD_PRELOAD": path}):
            self.assertEqual(callers(self.assert_keeps(program, env))["take"] // MIB, 16)
        # Its operator new does not call malloc.
        heap = self.play(*RUN, build("heap_split.cpp", "-std=c++17", "-O2", compiler="g++"),
                         env={"LD_PRELOAD": path})
        self.assert_near(heap["peak_bytes"], 30 * MIB, MIB)
        self.assert_held(heap, {"mesh::Grid::refine": 8 * MIB, "mesh::Grid::cut": 2 * MIB})

    def test_glibc_stays(self):
        self.play(*RUN, manners(), "tells_its_allocator")
        self.assertEqual(self.done.stdout, self.call(manners(), "tells_its_allocator").stdout)

    def test_so_does_its_checking_malloc(self):
        env = {"LD_PRELOAD": library("libc_malloc_debug.so.0"), "MALLOC_CHECK_": "3"}
        self.assertEqual(callers(self.assert_keeps(manners(), env))["take"] // MIB, 16)

    def test_jemalloc_stays_and_is_measured(self):
        self.check("libjemalloc.so.2")

    @heavy
    def test_so_do_tcmalloc_and_mimalloc(self):
        for name in "libtcmalloc_minimal.so.4", "libmimalloc.so.2":
            with self.subTest(name):
                self.check(name)

    def test_an_allocator_inside_the_program_stays_and_the_report_says_so(self):
        self.assertIsNone(self.assert_keeps(manners(library("libjemalloc_pic.a"), "-ldl")))
        self.assertEqual(self.done.stderr.count("the heap is not measured"), 1)

    def test_it_steps_aside_for_address_sanitizer(self):
        library("libasan.so")
        env = {"ASAN_OPTIONS": "detect_leaks=0"}
        for flags in (), ("-static-libasan",):
            program = manners("-fsanitize=address", *flags)
            self.assertIsNone(self.assert_keeps(program, env))
            self.assertEqual(self.done.stderr.count("the heap is not measured"), 1)
            done = self.call(*RUN, program, "overruns_a_block", env=env, status=1)
            self.assertRegex(done.stderr,
                             r"(?s)heap-buffer-overflow.*allocated by[^#]*#0[^#]*#1 \S+ in take ")
