"""How tinyprof run finds a program's own MPI, and what it does with those that it cannot serve."""
import collections
import re
import shutil
import subprocess
from pathlib import Path

from mpi_support import (MPICC, TOOL_CACHE, MpiCase, figures, launcher, open_mpi_version, tool,
                         wrapper_settings)
from support import HEADER, PROGRAMS, STAGE, TINYPROF, Case, heavy, need, pkg_config

RUN = ["run", "tiny_profiler.profile_file=p.json", "--"]
SHARED = ["-shared", "-fPIC"]
SUM = PROGRAMS / "mpi_sum.c"
UNMEASURED = "tinyprof: MPI calls go through unmeasured"

# Other signatures than MPI's, with a double and with arguments on the stack.
STUBS = """#include <stdio.h>
static int calls;
int MPI_Init(void) { return 0; }
int MPI_Barrier(int comm) { return printf("stub %d, call %d\\n", comm, ++calls) < 0; }
double MPI_Allreduce(double x, int a, int b, int c, int d, int e, int f, int g, double y) {
    return x * y + a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g;
}
void mpi_bcast_(int *number) { *number = 42; }
"""
OTHER_STUBS = STUBS.replace("stub", "2nd")
CLAIMS = """#include <string.h>
int PMPI_Init(void) { return 0; }
int PMPI_Initialized(int *flag) { return *flag = 0; }
int PMPI_Get_version(int *major, int *minor) { *major = 4; return *minor = 0; }
int PMPI_Get_library_version(char *text, int *n) { strcpy(text, "MPICH Version: 4"); return 0; }
"""
SERIAL = """#include <stdio.h>
int MPI_Init(void), MPI_Barrier(int);
double MPI_Allreduce(double, int, int, int, int, int, int, int, double);
void mpi_bcast_(int *);
int meet(void) { return MPI_Barrier(7); }
int solve(void) {
    int number;
    printf("%g\\n", MPI_Allreduce(1.5, 1, 2, 3, 4, 5, 6, 7, 3));
    mpi_bcast_(&number);
    return MPI_Init() || printf("%d\\n", number) < 0;
}
int main(void) { return solve() || meet(); }
"""
SOLVED = "144.5\n42\n"
TOOL = """#include <mpi.h>
#include <unistd.h>
int MPI_Barrier(MPI_Comm comm) { write(1, "tool\\n", 5); return PMPI_Barrier(comm); }
"""


class Builds(Case):
    def compile(self, name, source, *flags, compiler="gcc"):
        """`source` is a path or a text. Libraries are looked for in the test's folder."""
        source = source if isinstance(source, Path) else self.write(f"{name}.c", source)
        # MPICC's settings would mislead another wrapper.
        env = {**dict.fromkeys(wrapper_settings(MPICC), ""), **wrapper_settings(compiler)}
        words = [f"{key}={value}" for key, value in env.items() if value]
        self.call("env", *[f"--unset={key}" for key in env], *words, compiler, "-O2", "-pthread",
                  source, "-L.", f"-Wl,-rpath,{self.folder}", *flags, "-o", name)
        return f"./{name}"

    def host(self):
        return self.compile("host", PROGRAMS / "module_steps.c")

    def serial_module(self, name="serial", stubs=STUBS):
        self.compile(f"lib{name}_stubs.so", stubs, *SHARED)
        return self.compile(f"{name}.so", SERIAL, *SHARED, f"-l{name}_stubs")

    def lines(self, done):
        return [line for line in done.stderr.splitlines() if line.startswith("tinyprof:")]


class WithoutMpi(Builds):
    def same_as_alone(self, *words, status=0):
        alone = self.call(*words, status=status)
        done = self.call(TINYPROF, *RUN, *words, status=status)
        self.assertEqual(done.stdout, alone.stdout)
        return done

    def test_nothing_that_is_loaded_links_an_mpi(self):
        for library in [STAGE / "lib/libtinyprof-preload.so", *STAGE.glob("lib/tinyprof/mpi*.so")]:
            needed = re.findall(r"NEEDED.*\[(.*)\]", self.call("readelf", "-d", library).stdout)
            self.assertIn("libc.so.6", needed)
            self.assertEqual([name for name in needed if "mpi" in name], [])

    def test_stubs_get_their_own_arguments_whatever_they_claim_to_be(self):
        for stubs in STUBS, STUBS + CLAIMS:
            self.compile("libsolver.so", stubs, *SHARED)
            for flags in [], ["-no-pie", "-fno-pic"], ["-Wl,-z,now", "-fno-plt"]:
                done = self.same_as_alone(self.compile("serial", SERIAL, "-lsolver", *flags))
                self.assertEqual(done.stdout, SOLVED + "stub 7, call 1\n")
                line, = self.lines(done)
                self.assertRegex(line, f"{UNMEASURED}.*/libsolver.so .*stubs")

    def test_each_module_keeps_its_own_stubs_also_in_tail_calls(self):
        one, two = self.serial_module("one"), self.serial_module("two", OTHER_STUBS)
        for how in "now", "lazy":
            done = self.same_as_alone(self.host(), how, one, how, two, one, "solve", two, "meet",
                                      one, "meet", two, "meet")
            self.assertEqual(done.stdout, SOLVED + "2nd 7, call 1\nstub 7, call 1\n2nd 7, call 2\n")

    def test_stubs_that_were_made_global_serve_only_later_modules(self):
        one = self.serial_module("one", STUBS + CLAIMS)
        two = self.serial_module("two", OTHER_STUBS)
        done = self.same_as_alone(self.host(), "global", one, "now", two, two, "meet")
        self.assertEqual(done.stdout, "stub 7, call 1\n")
        done = self.same_as_alone(self.host(), "now", two, "global", one, two, "solve", two, "meet")
        self.assertEqual(done.stdout, SOLVED + "2nd 7, call 1\n")

    def test_a_library_finds_the_stubs_that_its_module_links(self):
        self.compile("libstubs.so", STUBS, *SHARED)
        self.compile("libbare.so", SERIAL, *SHARED)
        module = self.compile("module.so", "", *SHARED, "-Wl,--no-as-needed", "-lbare", "-lstubs")
        done = self.same_as_alone(self.host(), "now", module, module, "solve")
        self.assertEqual(done.stdout, SOLVED)

    def test_a_module_with_stubs_is_unloaded_and_starts_afresh(self):
        module = self.serial_module()
        steps = ["now", module, module, "meet", "close", module] * 2
        self.assertEqual(self.same_as_alone(self.host(), *steps).stdout, "stub 7, call 1\n" * 2)

    def test_a_program_that_looks_for_mpi_finds_none(self):
        source = """#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
__attribute__((weak)) int MPI_Init(int *, char ***), mpi_barrier_(void);
int (*volatile kept)(void) = mpi_barrier_;
int main(void) {
    printf("%d %d %d %d\\n", !MPI_Init, !kept, !dlsym(RTLD_DEFAULT, "MPI_Init"),
           !dlsym(dlopen(NULL, RTLD_NOW), "MPI_Barrier"));
}"""
        for flags in [], ["-Wl,-z,now"]:
            done = self.same_as_alone(self.compile("probe", source, *flags))
            self.assertEqual((done.stdout, self.lines(done)), ("1 1 1 1\n", []))

    def test_a_modules_weak_call_fails_and_is_then_seen_to_be_absent(self):
        module = self.compile("weak.so", """__attribute__((weak)) int MPI_Barrier(int);
int gone(void) { return !!MPI_Barrier; }
int attempt(void) { return MPI_Barrier && MPI_Barrier(0) == 0; }""", *SHARED)
        self.same_as_alone(self.host(), "now", module, module, "attempt", module, "gone")

    def test_a_call_of_a_function_that_nobody_has_ends_the_program_as_it_would_alone(self):
        module = self.compile("bare.so", SERIAL, *SHARED)
        done = self.same_as_alone(self.host(), "lazy", module, module, "meet", status=127)
        self.assertIn("undefined symbol: MPI_Barrier", done.stderr)

    def test_errno_and_the_loaders_error_outlast_the_first_call(self):
        self.compile("libsolver.so", STUBS, *SHARED)
        source = """#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
int MPI_Init(void);
int main(int argc, char **argv) {
    if (argc > 1)
        dlopen("./absent.so", RTLD_NOW);
    errno = 77;
    MPI_Init();
    int number = errno;
    const char *error = dlerror();
    printf("%d %d\\n", number, error ? 1 + !!strstr(error, "absent.so: cannot open") : 0);
}"""
        program = self.compile("errors", source, "-lsolver")
        self.assertEqual(self.same_as_alone(program).stdout, "77 0\n")
        self.assertEqual(self.same_as_alone(program, "fail").stdout, "77 2\n")


class Jobs(MpiCase, Builds):
    def profiled(self, *words, mpicc=MPICC, command=TINYPROF, ranks=2, env=()):
        (self.folder / "p.json").unlink(missing_ok=True)
        return self.call(*launcher(mpicc), "-n", ranks, "env", *env, command, *RUN, *words,
                         stdin=subprocess.DEVNULL)

    def calls(self):
        found = collections.Counter()
        for one in self.load("p.json")["communicators"]:
            found.update({name: numbers[0] for name, numbers in figures(one).items()})
        return found

    def check(self, done, **counts):
        """Two ranks found each other, and gave one report and no warning."""
        self.assertEqual((done.stdout.count("the sum is 2"), done.stdout.count(HEADER),
                          self.lines(done)), (1, 1, []), done.stdout + done.stderr)
        counts = {"Allreduce": 2, "Barrier": 2, **counts}
        self.assertEqual({name: self.calls()[name] for name in counts}, counts)

    def check_unmeasured(self, done, why):
        self.assertIn("the sum is 2", done.stdout)
        self.assertNotIn("MPI_Allreduce", done.stdout + done.stderr)
        line, = self.lines(done)
        self.assertRegex(line, f"{UNMEASURED}.*/lib\\w*mpi.* {why}")

    def module(self, *flags, mpicc=MPICC):
        return self.compile("sum.so", SUM, *SHARED, "-DMODULE", *flags, compiler=mpicc)

    def steps(self, module, *functions):
        return [word for function in functions for word in (module, function)]


class WithMpi(Jobs):
    def test_a_program_is_measured_however_it_was_linked(self):
        for flags in [], ["-no-pie", "-fno-pic"], ["-Wl,-z,now", "-fno-plt"]:
            self.check(self.profiled(self.compile("sum", SUM, *flags, compiler=MPICC)))

    def test_an_mpi_that_is_loaded_later_is_measured_from_any_thread_and_through_any_pointer(self):
        module = self.module()
        steps = self.steps(module, "start", "probe_in_threads", "add", "meet", "meet_by_pointer",
                           "finish")
        for how in "now", "lazy", "global":
            self.check(self.profiled(self.host(), how, module, *steps), Iprobe=16, Barrier=8)

    def test_mpi_may_start_in_a_constructor_that_runs_before_ours(self):
        self.compile("libearly.so", SUM, *SHARED, "-DEARLY", compiler=MPICC)
        source = "int add(), meet(), finish(); int main() { return add() || meet() || finish(); }"
        self.check(self.profiled(self.compile("early", source, "-learly")))

    def test_a_module_with_stubs_and_one_with_mpi_each_keep_their_own(self):
        real, serial = self.module(), self.serial_module()
        rest = [*self.steps(real, "add", "meet"), serial, "meet", real, "finish"]
        for first in [real, "start", serial, "solve"], [serial, "solve", real, "start"]:
            done = self.profiled(self.host(), "now", real, "now", serial, *first, *rest)
            self.check(done)
            self.assertEqual([done.stdout.splitlines().count(line)
                              for line in (*SOLVED.split(), "stub 7, call 1")], [2, 2, 2])

    def test_fortran_stubs_beside_a_real_mpi_are_not_taken_for_its_own(self):
        self.compile("libseq.so", "void mpi_bcast_(int *number) { *number = 0; }", *SHARED)
        module = self.module()
        source = """int start(), add(), meet(), finish(); void mpi_bcast_(int *);
int main() { int n = 1; start(); mpi_bcast_(&n); return n || add() || meet() || finish(); }"""
        self.check(self.profiled(self.compile("both", source, "-lseq", module)), Bcast=0)

    def test_another_tool_still_gets_its_calls(self):
        library = self.compile("libtool.so", TOOL, *SHARED, compiler=MPICC)
        plain = self.compile("plain", SUM, compiler=MPICC)
        module = self.module("-ltool")
        steps = self.steps(module, "start", "add", "meet", "finish")
        for words, env, seen in (
                ([self.compile("linked", SUM, "-ltool", compiler=MPICC)], [], 2),
                ([self.host(), "now", module, *steps], [], 2),
                ([self.compile("own", SUM, "libtool.so.c", compiler=MPICC)], [], 0),
                ([plain], [f"LD_PRELOAD={library}"], 2)):
            done = self.profiled(*words, env=env)
            self.check(done, Barrier=seen)
            self.assertEqual(done.stdout.count("tool\n"), 2)

    def test_a_program_that_links_the_library_gets_no_second_monitor(self):
        flags = pkg_config("--libs", "tinyprof-mpi")
        self.check(self.profiled(self.compile("linked", SUM, *flags, compiler=MPICC)))

    def test_the_library_can_still_be_preloaded_by_hand(self):
        self.check(self.job(2, "env", f"LD_PRELOAD={STAGE}/lib/libtinyprof-mpi.so",
                            "TINYPROF_AUTOSTART=1", f"TINYPROF_PARAMS={RUN[1]}",
                            self.compile("sum", SUM, compiler=MPICC)))

    def test_a_vendors_name_for_the_library_makes_no_difference(self):
        program = self.folder / self.compile("sum", SUM, compiler=MPICC)
        libraries = self.call("ldd", program).stdout
        name, path = re.search(r"(libmpi\w*\.so\S*) => (\S+)", libraries).groups()
        other = name.replace("libmpi", "libxyz")
        self.write(other, Path(path).read_bytes().replace(name.encode(), other.encode()))
        program.write_bytes(program.read_bytes().replace(name.encode(), other.encode()))
        (self.folder / name).symlink_to(other)  # for Open MPI's own modules
        self.check(self.profiled(program, env=[f"LD_LIBRARY_PATH={self.folder}"]))

    def test_with_no_monitor_for_the_abi_calls_go_through_and_one_line_says_so(self):
        shutil.copytree(STAGE, self.folder / "bare", symlinks=True,
                        ignore=shutil.ignore_patterns("mpi-*.so"))
        done = self.profiled(self.compile("sum", SUM, compiler=MPICC), command="bare/bin/tinyprof")
        self.check_unmeasured(done, "has .* ABI, for which this tinyprof has no monitor. Install")

    def test_a_partial_mpi_of_a_known_abi_is_left_alone(self):
        marks = "int ompi_mpi_comm_world;" if open_mpi_version() else "int MPIR_Dup_fn;"
        self.compile("libpart.so", STUBS + CLAIMS + marks, *SHARED)
        source = """#include <tinyprof.h>
int MPI_Init(void), MPI_Barrier(int);
int main(int n, char **v) { return MPI_Init() || tp_initialize(n, v) || MPI_Barrier(7); }"""
        flags = pkg_config("--cflags", "--libs", "tinyprof")
        done = self.call(TINYPROF, *RUN, self.compile("part", source, "-lpart", *flags))
        self.assertEqual((done.stdout.count("stub 7"), done.stdout.count(HEADER)), (1, 1))
        self.assertRegex(done.stderr, f"^{UNMEASURED}.*libpart.so cannot be linked .*\n$")

    def test_a_program_that_calls_past_us_is_told(self):
        module = self.module("-DMPI_Init_thread=PMPI_Init_thread")
        steps = self.steps(module, "start", "add", "finish")
        self.check_unmeasured(self.profiled(self.host(), "now", module, *steps), "was started by")
        module = self.module(*[f"-DMPI_{name}=PMPI_{name}" for name in (
            "Init_thread", "Allreduce", "Bcast_init", "Request_free", "Finalize")])
        self.check_unmeasured(self.profiled(self.host(), "now", module, *steps), "was started by")

    def test_a_handler_that_the_program_set_before_its_first_call_still_wins(self):
        source = """#include <signal.h>
#include <unistd.h>
int start(void), finish(void);
static void note(int number) { write(1, "handled\\n", 8); }
int main(void) { signal(SIGFPE, note); return start() || raise(SIGFPE) || finish(); }"""
        done = self.profiled(self.compile("handler", source, "-w", self.module()), ranks=1)
        self.assertEqual((done.stdout.count("handled"), "SIGFPE" in done.stdout + done.stderr),
                         (1, False))


@heavy
class EachMpi(Jobs):
    """This build's monitors, on every MPI that the tests install."""

    def check_mpi(self, mpicc, abi, is_new):
        need(mpicc)
        module = self.module(mpicc=mpicc)
        late = [self.host(), "now", module, *self.steps(module, "start", "add", "meet", "finish")]
        for words in [self.compile("sum", SUM, compiler=mpicc)], late:
            done = self.profiled(*words, mpicc=mpicc)
            if not (STAGE / f"lib/tinyprof/mpi-{abi}.so").exists():
                return self.check_unmeasured(done, "has .* ABI, for which")
            self.check(done, Bcast_init=2 * is_new)
        for binding in [1, 2, 3] if abi != "abi" else []:
            with self.subTest(binding):
                self.compile("plain", PROGRAMS / "mpi_plain.F90", f"-DBINDING={binding}",
                             "-fallow-argument-mismatch", compiler=tool("mpifort", mpicc))
                self.assertEqual(self.lines(self.profiled("./plain", mpicc=mpicc)), [])
                self.assertEqual(self.calls(), {
                    "Comm_dup": 2, "Allreduce": 2, "Allgather": 2, "Send": 1, "Recv": 1, "Irecv": 2,
                    "Isend": 2, "Waitall": 2, "Barrier": 2, "Comm_free": 2})

    def test_open_mpi_4(self):
        self.check_mpi("mpicc.openmpi", "openmpi", open_mpi_version("mpicc.openmpi") >= 5)

    def test_open_mpi_5(self):
        self.check_mpi(f"{TOOL_CACHE}/openmpi5/bin/mpicc", "openmpi", True)

    def test_mpich_4(self):
        self.check_mpi("mpicc.mpich", "mpich", True)

    def test_mpich_5(self):
        self.check_mpi(f"{TOOL_CACHE}/mpich5/bin/mpicc", "mpich", True)

    def test_the_standard_abi(self):
        self.check_mpi(f"{TOOL_CACHE}/mpich5/bin/mpicc_abi", "abi", True)
