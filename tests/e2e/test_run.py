"""tinyprof run."""
import json
import re
import shutil
import signal

from listeners import KOKKOS_TOOL
from support import HEADER, STAGE, TINYPROF, Case, build


class Run(Case):
    def values(self, *words, earlier=""):
        """What a program would read."""
        done = self.call(TINYPROF, "run", *words, "--", TINYPROF, "params", "dump", "--json",
                         env={"TINYPROF_PARAMS": earlier})
        return json.loads(done.stdout)

    def variable(self, name, *before, command=TINYPROF, env=None):
        return self.call(*before, command, "run", "--", "printenv", name, env=env).stdout.strip()

    def test_it_ends_as_its_command_does(self):
        self.call(TINYPROF, "run", "--", "sh", "-c", "exit 42", status=42)
        self.call(TINYPROF, "run", "--", "sh", "-c", "kill $$", status=-signal.SIGTERM)

    def test_a_command_that_cannot_start_gets_a_shells_status(self):
        self.assertIn("./absent", self.call(TINYPROF, "run", "--", "./absent", status=127).stderr)
        self.call(TINYPROF, "run", "--", "./" + self.write("text", ""), status=126)

    def test_the_commands_words_are_left_alone(self):
        done = self.call(TINYPROF, "run", "--", "printf", "[%s]", "--help", "a b", "--", "$x=1", "")
        self.assertEqual(done.stdout, "[--help][a b][--][$x=1][]")

    def test_values_stay_text(self):
        for text in ("my file.json", "a # b", "x=y", 'say "hi" twice', "a\nFILE = other", "(open",
                     "[1", "back\\", "", "$(id)"):
            self.assertEqual(self.values(f"key={text}", "next=1"), {"key": [text], "next": ["1"]})

    def test_lists_are_further_words_or_numbers(self):
        self.assertEqual(self.values("a=x", "y", "b=1 -2e3", 'c="1 2"'),
                         {"a": ["x", "y"], "b": ["1", "-2e3"], "c": ["1 2"]})

    def test_words_win_over_earlier_text_however_it_ends(self):
        for ending in ("", " # remark", " \\", "\n[section]"):
            self.assertEqual(self.values("a=new", earlier=f"a = old\nb = kept{ending}"),
                             {"a": ["new"], "b": ["kept"]})

    def test_mistakes_stop_it_before_the_command(self):
        for words, status, message in (
                (["tiny_profiler.enabled=flase"], 1, "is not a boolean"),
                (["tiny_profiler.trace_fil=t"], 1, "did you mean tiny_profiler.trace_file?"),
                (["word"], 2, "'word' is not key=value"), (["=1"], 2, "is not key=value")):
            done = self.call(TINYPROF, "run", *words, "--", "touch", "ran", status=status)
            self.assertIn(message, done.stderr)
        self.assertIn("after --", self.call(TINYPROF, "run", "touch", "ran", status=2).stderr)
        self.assertEqual(self.files(), [])

    def test_it_keeps_the_users_tools_and_adds_its_own_once(self):
        for name in ("KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"):
            self.assertEqual(self.variable(name, TINYPROF, "run", "--", env={name: "a.so;b.so"}),
                             f"{KOKKOS_TOOL};a.so;b.so")
        first, *add_ons, last = self.variable("LD_PRELOAD", TINYPROF, "run", "--",
                                              env={"LD_PRELOAD": "libm.so.6"}).split(":")
        self.assertEqual((first, last), (f"{STAGE}/lib/libtinyprof-preload.so", "libm.so.6"))
        self.assertEqual(sorted(add_ons), [f"{STAGE}/lib/libtinyprof-{name}.so"
                                           for name in ("heap", "openmp", "sample")])

    def test_a_light_run_loads_no_add_on_even_inside_another_run(self):
        for outer in (), (TINYPROF, "run", "--"):
            maps = self.call(*outer, TINYPROF, "run", "--light", "--", "cat", "/proc/self/maps",
                             env={"LD_PRELOAD": "libresolv.so.2"}).stdout
            self.assertEqual(set(re.findall(r"/(libtinyprof[\w-]*|libresolv)\.so", maps)),
                             {"libtinyprof", "libtinyprof-preload", "libresolv"})

    def test_a_moved_install_finds_its_own_libraries(self):
        moved = self.folder / "with blank"
        shutil.copytree(STAGE, moved, symlinks=True)
        (self.folder / "link").symlink_to(moved / "bin/tinyprof")
        self.assertEqual(self.variable("KOKKOS_TOOLS_LIBS", command="./link"),
                         str(moved.resolve() / "lib/libtinyprof-kokkos.so"))
        self.assertRegex(self.call("./link", "run", "--", "true").stderr, f"^{HEADER}")

    def test_a_program_that_uses_tinyprof_takes_the_settings(self):
        done = self.call(TINYPROF, "run", "tiny_profiler.output_file=my report", "--",
                         build("listened.c"), "--", "one")
        self.assertEqual((done.stdout, self.read("my report").count(HEADER)), ("", 1))
