"""What all of the tinyprof command shares: help, the manual, colour and pipes."""
import os
import pty
import re
import shutil
import subprocess

from runs import solver
from support import ENV, ROOT, STAGE, TINYPROF, Case, build, need, pkg_config, run

PAGE = (ROOT / "docs/command.md").read_text()
MANUAL = STAGE / "share/man/man1/tinyprof.1"


def helps(*words):
    """(words, help) for a command and all of those under it."""
    text = run(TINYPROF, *words, "--help").stdout
    yield words, text
    listed = re.search(r"^Commands:\n(.*?)\n\n", text, re.MULTILINE | re.DOTALL)
    for name in re.findall(r"^  (\w+)", listed[1] if listed else "", re.MULTILINE):
        yield from helps(*words, name)


def blocks(language, text=PAGE):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def entries(text):
    """Usage lines, and options with their wrapped descriptions."""
    return set(re.findall(r"^(?:tinyprof | {2,6}-).*(?:\n {28}.*)*", text, re.MULTILINE))


class Help(Case):
    def test_every_command_has_help_with_examples(self):
        found = dict(helps())
        self.assertIn(("diff",), found)
        for words, text in found.items():
            with self.subTest(words):
                self.assertIn(" ".join(["tinyprof", *words]), text.split("Examples:")[1])
                self.assertEqual(self.call(TINYPROF, "help", *words).stdout, text)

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


class Manual(Case):
    maxDiff = None

    def test_each_commands_section_has_just_the_usage_and_options_of_its_help(self):
        for command in "report", "diff", "scale", "watch", "params", "run":
            section = PAGE.split(f"\n## `tinyprof {command}`\n")[1].split("\n## ")[0]
            texts = [text.removeprefix("Usage: ") for _, text in helps(command)
                     if "\nCommands:\n" not in text]
            wanted = {entry for text in texts for entry in entries(text) if "--help" not in entry}
            self.assertEqual(entries("".join(blocks("help", section))), wanted)

    def test_its_commands_work(self):
        shutil.copy(ROOT / "params/heat.inputs", self.folder / "inputs")
        shutil.copy(build(ROOT / "docs/examples/heat.c"), self.folder / "app")
        for name in "run.json", "before.json", "after.json":
            self.write(name, solver())
        for rank in "0", "1":
            shutil.copy(ROOT / f"tests/release/profiles/format-1/mpi-killed.{rank}.json",
                        self.folder / f"run.{rank}.json")
        shutil.copy(ROOT / "tests/fuzz/seeds/log/two-ranks.log", self.folder / "job.log")
        self.call("gzip", "-k", "job.log")
        lines = [line for line in "".join(blocks("sh")).splitlines() if "mpirun" not in line]
        self.assertGreater(len(lines), 8)
        for line in lines:
            self.call("sh", "-c", line, env={"PATH": f"{STAGE}/bin:{ENV['PATH']}"})

    def test_params_check_prints_what_it_shows(self):
        self.write("broken", next(text for text in blocks("text") if text.startswith("# broken")))
        command, shown = blocks("console")[0].split("\n", 1)
        self.assertEqual(self.call(TINYPROF, *command.split()[2:], status=1).stdout, shown)

    def test_the_man_page_is_valid_and_has_every_word_of_the_page(self):
        need("mandoc")
        self.call("mandoc", "-T", "lint", "-W", "error", MANUAL)
        shown = self.call("mandoc", "-T", "ascii", "-O", "width=1000", MANUAL).stdout
        shown = re.sub(".\b", "", shown).split("DESCRIPTION")[1].split("SEE ALSO")[0]
        markup = r"\A.*|^```.*|^\|---.*|^#+ (?=[A-Z`])|^- |\[([^]]*)\]\([^)]*\)|[`|]"
        plain = re.sub(markup, lambda found: (found[1] or "").strip("`"), PAGE, flags=re.MULTILINE)
        shown = re.sub(r"^ +o |\|", "", shown, flags=re.MULTILINE)
        self.assertEqual(shown.lower().split(), plain.lower().split())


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
