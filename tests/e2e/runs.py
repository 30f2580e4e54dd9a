"""Saved profiles with chosen figures, for the tests of diff and of the HTML report."""
import json

from support import ROOT

SAMPLE_LOG = ROOT / "tests/fuzz/seeds/log/two-ranks.log"
HOSTILE_NAMES = ["</script><script>window.pwned=1</script>", "<img src=x onerror=window.pwned=1>",
                 "<!--<script>", "=cmd|x", "a\"b'c;d", "line\nbreak", "\x1b[2Jclear", "__proto__",
                 "\u202ebackwards", "%s%n"]


def spread(mean, most=None):
    most = mean if most is None else most
    return {"min": 2 * mean - most, "avg": mean, "max": most, "max_rank": 1}


def timer(name, own, *children, calls=1, threads=1):
    """`own` is its exclusive time."""
    inclusive = own + sum(child["inclusive"]["avg"] for child in children)
    return {"name": name, "calls": calls, "threads": threads, "ranks": 1,
            "inclusive": spread(inclusive), "exclusive": spread(own), "children": list(children)}


def estimated(error, *words, **options):
    """A timer whose time is known to within `error`."""
    return {**timer(*words, **options), "error_seconds": error}


def hot(kernel=2.0, exact=1.0, **meta):
    """A profile with estimates. The reader works out its `flat`."""
    step = timer("step", 0.5, estimated(0.12, "kernel", kernel, calls=10**8), timer("exact", exact),
                 estimated(0.03, "tiny", 0.002, calls=10**6), estimated(0.04, "unseen", 0))
    return profile(timer("main", 1, step), meta={"timer_cost": 2e-8, **meta}, flat=None)


def arena(name, sites):
    """`sites` maps paths such as "main/step" to their peak bytes."""
    def usage(size):
        return {"allocs": 1, "frees": 1, "peak_bytes": spread(size), "at_peak_bytes": spread(size)}
    return {"name": name, **usage(sum(sites.values())),
            "sites": [{"path": path.split("/"), **usage(size)} for path, size in sites.items()],
            "flat": [{"name": path.split("/")[-1], **usage(size)} for path, size in sites.items()]}


def flat(timers):
    rows, pending = {}, list(timers)
    while pending:
        one = pending.pop()
        row = rows.setdefault(one["name"], [0, 0, 0])
        row[0] += one["calls"]
        row[1] += one["inclusive"]["avg"]
        row[2] += one["exclusive"]["avg"]
        pending += one["children"]
    return [{"name": name, "calls": calls, "inclusive": spread(whole), "exclusive": spread(own)}
            for name, (calls, whole, own) in rows.items()]


def profile(*timers, meta=None, **lists):
    seconds = spread(sum(one["inclusive"]["avg"] for one in timers))
    return json.dumps({
        "format": "tinyprof-profile", "version": 1, "timers": timers, "flat": flat(timers), **lists,
        "meta": {"ranks": 1, "threads": 1, "seconds": seconds, "complete": True,
                 "ended_by": "finalize", **(meta or {})}})


def solver(solve=0.05, steps=100, init=1.0, extra=(), meta=None, **lists):
    """`solve` is seconds per step."""
    step = timer("step", 0.001 * steps, timer("solve", solve * steps, calls=steps),
                 timer("halo", 0.01 * steps, calls=4 * steps), *extra, calls=steps)
    return profile(timer("main", 0.1, timer("init", init, timer("halo", 0.2)), step),
                   meta={"steps": steps, **(meta or {})}, **lists)


def hostile(seconds):
    """Has each of HOSTILE_NAMES in every place that holds a user's text."""
    names = HOSTILE_NAMES
    return profile(
        *[timer(name, seconds, calls=seconds) for name in names],
        meta={"command": names[0], "complete": seconds > 1, "ended_by": names[6],
              "labels": {name: f"{name}{seconds}" for name in names}},
        params={name: [f"{name}{seconds}"] for name in names},
        arenas=[arena(name, {names[1]: seconds}) for name in names],
        communicators=[{"id": name, "name": name, "operations": [{"name": name}]}
                       for name in names])
