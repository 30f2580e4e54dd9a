"""What all of the tinyprof command shares: help, the manual, colour and pipes."""
import os
import pty
import re
import subprocess

from runs import solver
from support import ENV, STAGE, TINYPROF, Case, need, pkg_config, run

MANUAL = STAGE / "share/man/man1/tinyprof.1"


def helps(*words):
    """(words, help) for a command and all of those under it."""
    text = run(TINYPROF, *words, "--help").stdout
    yield words, text
    listed = re.search(r"^Commands:\n(.*?)\n\n", text, re.MULTILINE | re.DOTALL)
    for name in re.findall(r"^  (\w+)", listed[1] if listed else "", re.MULTILINE):
        yield from helps(*words, name)


class Help(Case):
    def test_every_command_has_help_with_examples(self):
        found = dict(helps())
        self.assertIn(("diff",), found)
        for words, text in found.items():
            with self.subTest(words):
                self.assertIn(" ".join(["tinyprof", *words]), text.split("Examples:")[1])
                self.assertEqual(self.call(TINYPROF, "help", *words).stdout, text)

    def test_the_manual_names_every_command_and_flag_in_its_own_section(self):
        manual = re.sub(r"\\f[BIR]", "", MANUAL.read_text().replace("\\-", "-"))
        general, *parts = manual.split("\n.SS tinyprof ")
        sections = {part.split()[0]: part for part in parts}
        for words, text in helps():
            flags = re.findall(r"^ {2,6}(?:(-\w), )?(--[\w-]+)", text, re.MULTILINE)
            names = {*words[1:], *sum(flags, ())} - {"", *(["-h", "--help"] if words else [])}
            section = sections.get(words[0], "") if words else general
            with self.subTest(words):
                self.assertTrue(section, "src/command/cli/tinyprof.1.in has no section for it")
                self.assertEqual(names - set(re.findall(r"[\w-]+", section)), set())

    def test_the_manual_is_valid(self):
        need("mandoc")
        self.call("mandoc", "-T", "lint", "-W", "error", MANUAL)

    def test_the_version_is_the_librarys(self):
        self.assertEqual(self.call(TINYPROF, "--version").stdout.split(),
                         ["tinyprof", *pkg_config("--modversion", "tinyprof")])

    def test_a_slip_gets_a_suggestion_and_status_2(self):
        for words, message in [(["reprot"], "did you mean 'report'?"),
                               (["--verison"], "did you mean '--version'?"),
                               (["diff", "--fail-ovr=1"], "did you mean '--fail-over'?"),
                               ([], "name a command")]:
            done = self.call(TINYPROF, *words, status=2)
            self.assertIn(message, done.stderr)
            self.assertEqual(done.stdout, "")


class Output(Case):
    def setUp(self):
        super().setUp()
        self.write("a", solver())
        self.write("b", solver(0.1))

    def into(self, output, *words, **env):
        return subprocess.run([TINYPROF, *words], stdout=output, stderr=subprocess.PIPE, text=True,
                              cwd=self.folder, env={**ENV, "NO_COLOR": "", "TERM": "xterm", **env})

    def on_terminal(self, *words, **env):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        self.into(terminal, *words, **env)
        os.write(terminal, b"\0")
        shown = b""
        while not shown.endswith(b"\0"):
            shown += os.read(screen, 4096)
        return shown.decode()

    def test_colour_is_only_for_a_terminal_that_wants_it(self):
        for words in ["diff", "a", "b"], ["report", "a"], ["--help"]:
            self.assertIn("\x1b[", self.on_terminal(*words))
            self.assertNotIn("\x1b", self.on_terminal(*words, NO_COLOR="1"))
            self.assertNotIn("\x1b", self.on_terminal(*words, TERM="dumb"))
            self.assertNotIn("\x1b", self.into(subprocess.PIPE, *words).stdout)
        self.on_terminal("diff", "a", "b", "-o", "out")
        self.assertNotIn("\x1b", self.read("out"))

    def test_a_closed_pipe_is_quiet_but_does_not_hide_a_failed_gate(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for words in ["diff", "a", "b"], ["report", "a"], ["--help"], ["--version"]:
            done = self.into(writer, *words)
            self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertEqual(self.into(writer, "diff", "a", "b", "--fail-over", "1").returncode, 1)

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "w") as full:
            done = self.into(full, "diff", "a", "b")
        self.assertEqual(done.returncode, 1)
        self.assertIn("cannot write standard output: No space left", done.stderr)
