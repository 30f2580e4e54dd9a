"""The Fortran module, with gfortran."""
import re
import signal
import unittest

from support import HEADER, ROOT, STAGE, Case, build, need, pkg_config, timers

SAVE = "tiny_profiler.profile_file=p.json"
SYNCHRONIZE = "tiny_profiler.device_synchronize_around_region=true"
UNUSED_IS_FINE = "-Wno-unused-dummy-argument"
INPUTS = """name = "two words"
big = 5000000000
sizes = 4 -8 2*3
flags = 1 false
mixed = 1 "b c"
vast = 1e300
"""


def program():
    if not (STAGE / "lib/libtinyprof-fortran.a").exists():
        raise unittest.SkipTest("the Fortran module was not built")
    return build("fortran_module.f90", "-std=f2008", "-fopenmp", compiler="gfortran",
                 package="tinyprof-fortran")


class Module(Case):
    def check_everything(self, built):
        # Into a file, because that is when gfortran buffers.
        done = self.call("sh", "-c", '"$@" >out', "-", built, self.write("inputs", INPUTS), SAVE)
        self.assertRegex(done.stderr, r'\Atinyprof: inputs:1: name = "two words" [^\n]*\n\Z')
        self.assertTrue(self.read("out").startswith("last line of the program\n"))
        profile = self.load("p.json")
        self.assertEqual({path: timer["calls"] for path, timer in timers(profile).items()},
                         {"main": 1, "main/level 1": 500, "main/level 10": 500,
                          "main/REG::init": 1})
        self.assertEqual(profile["arenas"][0]["peak_bytes"]["max"], 216 * 8 + 80)
        self.assertEqual((profile["meta"]["steps"], profile["meta"]["labels"]),
                         (1, {"commit": "abc"}))

    def test_timers_parameters_and_arrays_work(self):
        self.check_everything(program())

    def test_the_installed_source_works_under_run_time_checks(self):
        need("gfortran")
        self.call("gfortran", "-fcheck=all", "-fopenmp", "-std=f2008",
                  *pkg_config("--variable=fortran_source", "tinyprof"),
                  ROOT / "tests/e2e/programs/fortran_module.f90", *pkg_config("--libs", "tinyprof"))
        self.check_everything("./a.out")

    def test_fortrans_own_spellings_are_read(self):
        self.write("inputs", "dt = 1.d-3\nsingle = 2.5_sp\nsteps = 2d1\nrestart = .TRUE.\n"
                             "flags = .f. .t\nsizes = [1.D+2, -2q0]\nsum = 2.d0*dt+1_8\n")
        done = self.call(program(), "inputs", "ending=spellings", "tiny_profiler.enabled=.false.")
        self.assertEqual((done.stdout.split("\n")[0].split(), done.stderr),
                         ("0.001 2.500 100.000 -2.000 1.002 20 T F T".split(), ""))

    def test_a_local_flush_reports_and_the_run_goes_on(self):
        self.assertEqual(self.call(program(), "ending=flush").stdout.count(HEADER), 2)

    def test_a_missing_inputs_file_is_a_status_and_a_message(self):
        self.assertIn("nowhere.inputs", self.call(program(), "nowhere.inputs", status=3).stderr)

    def test_a_segfault_leaves_a_profile_and_gfortrans_backtrace(self):
        done = self.call(program(), SAVE, "ending=segfault", "--", "", status=-signal.SIGSEGV)
        self.assertEqual(done.stdout.count(HEADER), 1)
        self.assertIn("Backtrace for this error", done.stderr)
        self.assertEqual(self.load("p.json")["meta"]["ended_by"], "SIGSEGV")
        self.assertIn("main", timers(self.load("p.json")))

    def test_error_stop_leaves_a_profile(self):
        self.call(program(), SAVE, "ending=stop", status=5)
        self.assertEqual(self.load("p.json")["meta"]["ended_by"], "exit")

    def test_the_example_gives_its_result(self):
        program()
        example = build(ROOT / "docs/examples/decay.f90", compiler="gfortran",
                        package="tinyprof-fortran")
        done = self.call(example, ROOT / "params/decay.inputs")
        self.assertIn("two isotopes: 546.875 left after 3 steps", done.stdout)
        self.assertEqual(done.stderr, "")

    def test_the_offload_example_shows_its_device_memory(self):
        program()
        example = build(ROOT / "docs/examples/offload.f90", "-fopenmp", UNUSED_IS_FINE,
                        compiler="gfortran", package="tinyprof-fortran")
        done = self.call(example, SAVE, SYNCHRONIZE)
        self.assertIn("mean 20.0", done.stdout)
        self.assertRegex(done.stdout, r"\ndevice +0 B +0 B +7.63 MiB +8.00 MiB\n")
        self.assertEqual(done.stderr, "")
        self.assertEqual({arena["name"]: arena["peak_bytes"]["max"]
                          for arena in self.load("p.json")["arenas"]},
                         {"device": 8000000, "mapped": 8000000})
        for words in [], ["tiny_profiler.device_synchronize_fraction=0.4"]:
            self.assertIn("mean 20.0", self.call(example, *words).stdout)

    def test_supplied_memory_tracking_and_synchronizing_work_under_openacc(self):
        program()
        done = self.call(build("fortran_device.f90", "-std=f2008", "-fopenacc", UNUSED_IS_FINE,
                               compiler="gfortran", package="tinyprof-fortran"), SYNCHRONIZE)
        self.assertRegex(done.stderr, r'\Atinyprof: arena "mapped" is not tracking [^\n]*\n\Z')

    def test_the_constants_are_those_of_the_c_headers(self):
        def constants(text):
            return dict(re.findall(r"\b(TP_[A-Z_]+) = (\d+)", text))
        headers = [STAGE / f"include/tinyprof/{name}.h" for name in ("status", "arena")]
        self.assertEqual(constants((STAGE / "share/tinyprof/tinyprof.f90").read_text()),
                         constants("".join(header.read_text() for header in headers)))
