"""libtinyprof-plugin: alone under dlopen, and beside a core that is already loaded."""
import sys

from support import HEADER, STAGE, Case, build, pkg_config, run, timers

PLUGIN = STAGE / "lib/libtinyprof-plugin.so"
SAVE = "tiny_profiler.profile_file=p.json"


def module():
    return build("plugin_module.c", "-shared", "-fPIC", package="tinyprof-plugin")


def static_host():
    private = [word for word in pkg_config("--static", "--libs", "tinyprof")
               if word != "-ltinyprof"]
    return build("plugin_host.c", "-rdynamic", STAGE / "lib/libtinyprof.a", *private,
                 "-Wl,--as-needed")


def exported(path):
    lines = run("nm", "-D", "--defined-only", path).stdout.splitlines()
    return {line.split()[-1] for line in lines}


class BesideACore(Case):
    def check_one_report(self, host, how, library):
        done = self.call(host, SAVE, "--", how, library)
        self.assertEqual((done.stdout.count(HEADER), done.stderr), (1, ""))
        profile = self.load("p.json")
        self.assertEqual({path: timer["calls"] for path, timer in timers(profile).items()},
                         {"host": 1, "host/module": 3, "host/module/inner": 3,
                          "host/afterwards": 1})
        self.assertEqual([(a["allocs"], a["frees"]) for a in profile["arenas"]], [(3, 3)])

    def check_every_route(self, host):
        for how, library in [("plain", module()), ("deep", module()), ("handle", PLUGIN)]:
            with self.subTest(how):
                self.check_one_report(host, how, library)

    def test_a_module_joins_the_run_of_a_shared_core(self):
        self.check_every_route(build("plugin_host.c"))

    def test_a_module_joins_the_run_of_a_static_core_that_exports_its_symbols(self):
        self.check_every_route(static_host())

    def test_a_module_joins_the_run_of_a_host_that_is_not_position_independent(self):
        self.check_every_route(build("plugin_host.c", "-fno-pie", "-no-pie"))

    def test_a_plugin_that_is_linked_before_the_core_forwards_to_it(self):
        self.check_every_route(build("plugin_host.c", "-Wl,--no-as-needed", PLUGIN))

    def test_a_module_joins_the_run_of_a_host_that_links_only_the_plugin(self):
        host = build("plugin_host.c", "-fno-pie", "-no-pie", package="tinyprof-plugin")
        self.check_one_report(host, "plain", module())

    def test_a_module_is_silent_when_its_host_has_the_profiler_off(self):
        for how in "plain", "deep":
            done = self.call(build("plugin_host.c"), "tiny_profiler.enabled=0", "--", how, module())
            self.assertEqual(done.stdout + done.stderr, "")

    def test_a_static_core_exports_every_function(self):
        self.assertLessEqual(exported(STAGE / "lib/libtinyprof.so"), exported(static_host()))

    def test_the_plugin_exports_all_that_the_core_does(self):
        self.assertEqual(exported(PLUGIN) ^ exported(STAGE / "lib/libtinyprof.so"),
                         {"tp_private_module_initialize", "tp_private_module_finalize"})


class Alone(Case):
    def python(self, text):
        done = self.call(sys.executable, "-c", "import ctypes\n" + text,
                         env={"TINYPROF_PARAMS": SAVE})
        self.assertEqual((done.stdout.count(HEADER), done.stderr), (1, ""))
        return self.load("p.json")

    def test_a_module_runs_a_profile_of_its_own(self):
        profile = self.python(f"ctypes.CDLL('{module()}').module_run()")
        self.assertEqual(profile["meta"]["ended_by"], "finalize")
        self.assertEqual(timers(profile)["module/inner"]["calls"], 3)

    def test_a_module_joins_the_run_that_python_started(self):
        profile = self.python(f"""tp = ctypes.CDLL('{PLUGIN}')
tp.tp_initialize(0, None)
tp.tp_begin(b'python')
for _ in range(2):
    ctypes.CDLL('{module()}').module_run()
tp.tp_end(b'python')
tp.tp_finalize()""")
        self.assertEqual(profile["meta"]["ended_by"], "finalize")
        self.assertEqual(timers(profile)["python/module/inner"]["calls"], 6)

    def test_a_module_joins_the_run_that_an_add_on_started(self):
        profile = self.python(f"""tool = ctypes.CDLL('{STAGE}/lib/libtinyprof-kokkos.so')
tool.kokkosp_init_library(0, 0, 0, None)
tool.kokkosp_push_profile_region(b'kokkos')
ctypes.CDLL('{module()}').module_run()
tool.kokkosp_pop_profile_region()
tool.kokkosp_finalize_library()""")
        self.assertEqual(timers(profile)["kokkos/module/inner"]["calls"], 3)
