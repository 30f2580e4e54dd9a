"""C++ exceptions that pass through the library."""
from listeners import calls, needs_dl
from support import Case, build


class Throwing(Case):
    def test_an_arena_is_usable_after_each_of_its_callbacks_has_thrown(self):
        done = self.call(build("throwing.cpp", compiler="g++"))
        self.assertEqual(calls(done, "caught"), ["acquire", "zero", "release", "copy"])
        self.assertEqual(calls(done, "arena"), ["100 live", "0 held"])

    @needs_dl
    def test_a_tool_that_throws_is_called_again_by_any_thread(self):
        tool = build("throwing.cpp", "-DAS_TOOL", "-shared", "-fPIC", compiler="g++")
        done = self.call(build("throwing.cpp", compiler="g++"), env={"TINYPROF_TOOLS": str(tool)})
        self.assertEqual(calls(done, "caught").count("push"), 2)
        self.assertEqual(calls(done), ["push same_thread", "push other_thread", "finalize"])
