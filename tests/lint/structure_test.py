"""Plants one fault at a time in a tiny tree that keeps every rule, for structure.py to find."""
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
TIMER, ARENA, RUN = "src/core/timer/node.c", "src/core/arena/block.c", "src/core/run/start.c"
CPP, FORTRAN = "src/bindings/amrex/adapter.cpp", "src/bindings/fortran/run.f90.in"
PAGE = "src/command/html/page/"

TREE = {
    "include/public.h": "typedef struct { int size; } tp_plain;\nint tp_start(void);\n",
    "src/core/timer/node.h": """typedef struct tpi_node { int calls; } tpi_node;
int tpi_calls(tpi_node *node);
""",
    TIMER: '#include "node.h"\nint tpi_calls(tpi_node *node) { return node->calls; }\n',
    "src/core/timer/top.c": '#include "node.h"\nint tpi_top(void) { return tpi_calls(0); }\n',
    ARENA: '#include "core/timer/node.h"\ntypedef struct { int bytes; } block;\n'
           "int tpi_blocks;\nint tpi_site(tpi_node *node) { return tpi_calls(node); }\n",
    "src/core/run/start.h": "int tpi_running(void);\n",
    RUN: "#include <public.h>\nint tpi_running(void) { return 1; }\n"
         "int tp_start(void) { tp_plain plain = {.size = 1}; return plain.size; }\n",
    CPP: 'extern "C" {\n#include <public.h>\n}\nint attach() { return tp_start(); }\n'
         "namespace ours { struct block {}; }\n",
    FORTRAN: "    use tinyprof_common\n    subroutine start() bind(c, name='tp_start')\n",
    "src/bindings/fortran/common.f90.in": "",
    PAGE + "main.js": 'import { row } from "./grid.js";\n',
    PAGE + "grid.js": 'import { tag } from "./dom.js";\n',
    PAGE + "dom.js": "",
}


def check(additions):
    """What structure.py says of TREE, with these texts added to the ends of their files."""
    with tempfile.TemporaryDirectory() as folder:
        facts = []
        for name in {**TREE, **additions}:
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(TREE.get(name, "") + additions.get(name, "") + "\n")
        for name in {**TREE, **additions}:
            if name.endswith((".c", ".cpp")):
                facts.append(Path(folder, f"{len(facts)}.facts"))
                facts[-1].write_bytes(subprocess.check_output(
                    [sys.executable, HERE / "facts.py", name, "-Iinclude", "-Isrc"], cwd=folder))
        return subprocess.run([sys.executable, HERE / "structure.py", *facts], cwd=folder,
                              capture_output=True, text=True)


class Structure(unittest.TestCase):
    def finds(self, pattern, additions):
        done = check(additions)
        self.assertRegex(done.stderr, pattern, additions)
        self.assertEqual(done.returncode, 1)

    def test_a_call_of_the_c_library_is_no_use_of_the_preload(self):
        def tree(name):
            return {"src/addons/preload/front.c": f"int {name}(void) {{ return 0; }}",
                    RUN: f"int {name}(void);\nint tpi_ask(void) {{ return {name}(); }}"}
        self.assertEqual(check(tree("pause")).stderr, "")
        self.finds("core/run may not depend on src/addons/preload", tree("tpi_front"))

    def test_a_tree_that_keeps_the_rules_passes(self):
        done = check({})
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_c_may_not_include_a_higher_layer(self):
        for name in '"core/run/start.h"', '"../run/start.h"', "<core/run/start.h>":
            self.finds(f"{TIMER}:3: core/timer may not depend on src/core/run/start.h",
                       {TIMER: f"#include {name}"})

    def test_c_may_not_reach_a_higher_layer_through_a_declaration_of_its_own(self):
        self.finds(f"{TIMER}:3: .* may not depend on {RUN}, but uses tpi_running",
                   {TIMER: "int tpi_running(void); int tpi_up(void) { return tpi_running(); }"})
        self.finds(f"{TIMER}:3: .* may not depend on {ARENA}, but uses tpi_blocks",
                   {TIMER: "extern int tpi_blocks; int tpi_up(void) { return tpi_blocks; }"})

    def test_the_core_may_not_use_the_command_or_an_add_on(self):
        for header in "command/cli/a.h", "addons/mpi/a.h":
            self.finds(f"may not depend on src/{header}",
                       {f"src/{header}": "", RUN: f'#include "{header}"'})

    def test_a_cpp_binding_may_use_only_the_public_interface(self):
        declared = 'extern "C" int tpi_calls(void *); '
        for text in ('#include "core/timer/node.h"',
                     declared + "struct a { int f() { return tpi_calls(nullptr); } };",
                     declared + "template <class T> int f(T *t) { return tpi_calls(t); }"):
            self.finds(f"{CPP}:6: bindings/amrex may not depend on src/core/timer/", {CPP: text})

    def test_a_fortran_binding_may_use_only_the_public_interface(self):
        for text in ("subroutine c() bind(c, name='tpi_running')",
                     'subroutine c() BIND (C, NAME = "tpi_running")',
                     "subroutine c() bind(c, &\n    name='tpi_running')",
                     "integer function tpi_running() bind(c)"):
            self.finds(f"{FORTRAN}:3: bindings/fortran may not depend on {RUN}", {FORTRAN: text})

    def test_c_files_may_not_call_each_other(self):
        self.finds(r"circle:\n.*top.c:1 needs .*node.h.*\n.*node.c:3 .*top.c \(uses tpi_top\)",
                   {TIMER: "int tpi_top(void); int tpi_back(void) { return tpi_top(); }"})

    def test_scripts_may_not_import_each_other_by_way_of_a_third(self):
        for text in ('import { a } from "./main.js";', 'import {\n  a,\n} from "./main.js";',
                     "import './main.js';", 'export { a } from "./main.js";'):
            self.finds(r"circle:\n.*dom.js:\d needs .*main.js.*\n.*main.js:1.*\n.*grid.js:1",
                       {PAGE + "dom.js": text})

    def test_fortran_modules_may_not_use_each_other(self):
        for text in "use tinyprof_run", "USE :: tinyprof_run, only: a":
            self.finds("circle", {"src/bindings/fortran/common.f90.in": text})

    def test_c_may_not_touch_another_modules_field(self):
        for text in ("int tpi_peek(tpi_node *node) { return node->calls; }",
                     "tpi_node tpi_made = {.calls = 1};",
                     "int tpi_place = __builtin_offsetof(tpi_node, calls);"):
            self.finds(f"{ARENA}:5: the field calls of src/core/timer/node.h", {ARENA: text})

    def test_cpp_may_not_touch_another_modules_field(self):
        for text in ("int peek(tpi_node &node) { return node.calls; }",
                     "auto peek = [](tpi_node *node) { return node->calls; };",
                     "int tpi_node::*member = &tpi_node::calls;"):
            self.finds(r"a.cpp:2: the field calls of src/core/timer/node.h",
                       {"src/addons/kokkos/a.cpp": f'#include "core/timer/node.h"\n{text}'})

    def test_a_type_name_may_not_mean_two_things(self):
        for name, text in ((RUN, "typedef int block;"), (RUN, "enum block { ONE };"),
                           (CPP, "namespace { class block {}; }"), (CPP, "using block = int;")):
            self.finds(f"the type block means more than one thing: .*{name}", {name: text})


unittest.main()
