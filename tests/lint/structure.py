"""structure.py FACTS... checks the rules of docs/architecture.md, from what facts.py found:
the layers, no circles of files, no use of another module's structs, and one meaning per type name.
"""
import json
import os
import re
import sys
from collections import defaultdict
from pathlib import Path

# A module uses only those of lower layers.
CORE = [["include"], ["base"], ["core/params", "core/profile", "core/hooks"],
        ["core/timer", "core/analysis", "core/symbols"],
        ["core/arena", "core/text", "core/timeline", "core/backends"],
        ["core/settings", "core/signals", "core/series"], ["core/run"], ["core/amrex"]]
COMMAND = [["command/load", "command/amrex_log", "command/export", "command/params"],
           ["command/diff", "command/callers", "command/sum", "command/scale",
            "command/watch"],
           ["command/html"], ["command/cli"]]

# Headers whose structs are plain data, there to be filled or read by other modules.
OPEN = re.compile(r"""include/.* | src/base/.* | src/core/analysis/.* | src/(
    core/profile/(cpu_set|function|metric|profile|series|spread|traffic|schema|flatten|walk)
    | core/profile/slots | core/arena/(heap_host|heap_pace)
    | core/timer/(timer|step|step_note|survey|team|device|takes|whereabouts) | core/arena/arenas
    | core/text/(report|table) | core/timeline/timeline | core/settings/settings
    | core/backends/kokkos_abi | core/signals/signals | addons/loader/objects
    | command/watch/(files|interval|pulse) | command/load/node_file
    | core/profile/stance | core/run/liaison | core/timer/motion
    | core/run/(addition|addon|job|plain)
    | command/diff/comparison | command/scale/study)\.h""", re.VERBOSE)

# These stand in front of other libraries' functions, whose callers do not need them.
INTERPOSERS = ("addons/preload", "addons/heap", "addons/sample", "addons/symbols")

C_INCLUDE = r'^ *# *include *["<](.*?)[">]'
SCRIPT_IMPORT = r"""\b(?:from|import)[ (]*["'](\..*?)["']"""
FORTRAN_USE = r"^ *use[ :]+tinyprof_(\w+)"
# Without name=, a procedure binds to the C function of its own name.
FORTRAN_BINDING = (r"""bind *\( *c *,[\s&]*name *= *["'](\w+)"""
                   r"|(\w+) *\([^()]*\)[\s&]*bind *\( *c *\)")


def module(path):
    parts = Path(path).parts
    return parts[0] if parts[0] == "include" else "base" if parts[1] == "base" \
        else "/".join(parts[1:3])


def may_use(user, used):
    """Add-ons may use the core and addons/loader, and bindings only its public interface."""
    layers = CORE + COMMAND if user.startswith("command/") else CORE
    layer = {name: number for number, names in enumerate(layers) for name in names}
    if user.startswith("addons/"):
        layer.update({user: len(layers) + 1, "addons/loader": len(layers)})
    return user == used or used == "include" or layer.get(used, 99) < layer.get(user, -1)


def unit(path):
    """A header and the source of the same name are one file here."""
    return path if path.startswith("include/") else str(Path(path).with_suffix(""))


def matches(pattern, text):
    """(line, the pattern's last group that matched)"""
    for match in re.finditer(pattern, text, re.MULTILINE):
        yield text.count("\n", 0, match.start()) + 1, match[match.lastindex]


def text_facts():
    """Includes are read from the text, since the compiler skips a header that it has seen."""
    for path in sorted([*Path("src").rglob("*.*"), *Path("include").rglob("*.*")]):
        text = path.read_text()
        if path.name.endswith(".f90.in"):
            text = re.sub("!.*", "", text.lower())
            names = [(line, f"{name}.f90.in") for line, name in matches(FORTRAN_USE, text)]
            for line, name in matches(FORTRAN_BINDING, text):
                yield "use", str(path), line, name, ""
        else:
            names = matches(SCRIPT_IMPORT if path.suffix == ".js" else C_INCLUDE, text)
        for line, name in names:
            for folder in path.parent, Path("src"), Path("include"):
                if (folder / name).is_file():
                    yield "include", str(path), line, "", os.path.normpath(folder / name)
                    break


def dependencies(facts):
    """(file, line, the file that it needs, why)"""
    homes = defaultdict(set)
    for kind, path, _, name, _ in facts:
        if kind == "definition" and (module(path) not in INTERPOSERS or name.startswith("tpi_")):
            homes[name].add(path)
    for kind, path, line, name, other in facts:
        if kind == "include":
            yield path, line, other, "includes it"
        # Public headers, add-ons and bindings call public functions wherever those are defined.
        elif kind == "use" and not (name.startswith("tp_") and path.startswith(
                ("include/", "src/addons/", "src/bindings/"))):
            for home in homes[name]:
                yield path, line, home, f"uses {name}"


def layer_faults(needs):
    for path, line, other, why in needs:
        if not may_use(module(path), module(other)):
            yield f"{path}:{line}: {module(path)} may not depend on {other}, but {why}"


def circle_faults(needs):
    """The shortest circle through each file, once."""
    edges = defaultdict(dict)
    for path, line, other, why in needs:
        if unit(path) != unit(other):
            edges[unit(path)].setdefault(unit(other), f"{path}:{line} needs {other} ({why})")
    told = set()
    for start in list(edges):
        ways, queue = {}, [(start, [])]
        for at, way in queue:
            for target, step in edges[at].items():
                if target not in ways:
                    ways[target] = way + [step]
                    queue.append((target, ways[target]))
        if start in ways and frozenset(ways[start]) not in told:
            told.add(frozenset(ways[start]))
            yield "files depend on each other in a circle:\n    " + "\n    ".join(ways[start])


def struct_faults(facts):
    for kind, path, line, name, other in facts:
        if kind == "field" and module(path) != module(other) and not OPEN.fullmatch(other):
            yield f"{path}:{line}: the field {name} of {other} is {module(other)}'s own"


def type_faults(facts):
    """`typedef struct a a;` may announce, in a header, a struct that its module defines."""
    homes = defaultdict(set)
    for kind, path, line, name, _ in facts:
        text = Path(path).read_text().splitlines()[line - 1] if kind == "type" else ""
        if text and not re.match(rf"typedef struct {name} {name};", text):
            homes[name].add(path)
    for name, paths in sorted(homes.items()):
        if len(paths) > 1:
            yield f"the type {name} means more than one thing: {', '.join(sorted(paths))}"


def faults(facts):
    needs = list(dependencies(facts))
    return [*layer_faults(needs), *circle_faults(needs), *struct_faults(facts), *type_faults(facts)]


found = {tuple(fact) for name in sys.argv[1:] for fact in json.loads(Path(name).read_text())}
sys.exit("\n".join(faults(sorted(found | set(text_facts())))) or 0)
