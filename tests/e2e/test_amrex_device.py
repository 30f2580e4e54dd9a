"""The AMReX adapters in what passes for a GPU build: a CPU build, and stand-ins for the rest."""
import tempfile
from pathlib import Path

from listeners import calls, needs_dl, recording_tool
from support import BINARIES, PROGRAMS, pkg_config, run, timers
from test_amrex import APP, AmrexCase, compiled, linked, preloaded, with_adapter


def with_device(*flags):
    library = Path(tempfile.mkdtemp(dir=BINARIES)) / "libdevice.so"
    run("gcc", "-shared", "-fPIC", PROGRAMS / "amrex_device.c", *flags, "-o", library)
    return linked(compiled(APP), "-Wl,--no-as-needed", library)


@needs_dl
class Ranges(AmrexCase):
    def check(self, kind, program, *words, **options):
        seen = calls(self.start(program, *words, **options))
        self.assertEqual(seen.count(f"{kind}_push main()"), 1)
        self.assertEqual(seen.count(f"{kind}_push allocate"), 3)
        self.assertEqual(seen.count(f"{kind}_pop"), sum(f"{kind}_push" in call for call in seen))

    def test_an_attached_profiler_gets_each_nvtx_range_once(self):
        attached = {"NVTX_INJECTION64_PATH": str(recording_tool())}
        for words in [], ["tiny_profiler.backend=nvtx"]:
            self.check("nvtx", preloaded(with_device()), *words, env=attached)
        self.assertEqual(calls(self.start(preloaded(), env=attached)), [])

    def test_a_build_with_roctx_keeps_its_ranges_under_both_adapters(self):
        source, = pkg_config("--variable=amrex_source", "tinyprof")
        self.check("roctx", preloaded(with_device("-DWITH_ROCTX", recording_tool())))
        self.check("roctx", linked(compiled(APP), compiled(source, "-DAMREX_USE_ROCTX"),
                                   recording_tool()))


@needs_dl
class DeviceMemory(AmrexCase):
    def test_the_preload_asks_the_device_only_in_a_gpu_build(self):
        self.assertIn("\nDevice: 80.0 GiB, 30.0 GiB free, 50.0 GiB used outside arenas.\n",
                      self.output(preloaded(with_device())))
        device = self.load("p.json")["meta"]["device_memory"]
        self.assertEqual(device["free_bytes"]["min"], 30 << 30)
        self.assertNotIn("Device:", self.output(preloaded()))


class Synchronization(AmrexCase):
    SOME = "tiny_profiler.device_synchronize_fraction=0.5", "tiny_profiler.step_timer=allocate"

    def test_a_gpu_build_says_that_it_timed_launches_until_some_steps_are_synchronized(self):
        self.assertIn("launches and waits", self.output(preloaded(with_device())))
        unasked = len(calls(self.done, "device"))
        report = self.output(preloaded(with_device()), *self.SOME)
        self.assertIn("The device was synchronized in 1 of 3 steps", report)
        self.assertNotIn("launches and waits", report)
        self.assertGreaterEqual(len(calls(self.done, "device")), unasked + 4)
        step = timers(self.load("p.json"))["main()/allocate"]
        self.assertIn("synchronized_seconds", step["metrics"])

    def test_a_cpu_build_has_no_device(self):
        for program in with_adapter(), preloaded():
            self.assertNotIn("synchronized", self.output(program, *self.SOME))
            self.assertIn("no effect: this build of the program has no device", self.done.stderr)
