"""The page's matrix of ranks and its histograms of sizes."""
import json
import re

import test_html
from runs import profile, timer
from support import TINYPROF, Case, heavy


def link(sender, receiver, messages, size):
    return {"from": sender, "to": receiver, "messages": messages, "bytes": size}


def size_bin(operation, least, count, size):
    return {"operation": operation, "least_bytes": least, "count": count, "bytes": size}


def run_of(ranks, **traffic):
    return profile(timer("main", 1), meta={"ranks": ranks, "job_ranks": ranks}, traffic=traffic)


FEW = run_of(3, links=[link(2, 0, 5, 0), link(0, 1, 2, 1 << 20), link(1, 2, 1024, 16 << 10)],
             outside_messages=7,
             sizes=[size_bin("MPI_Send", 0, 5, 0), size_bin("<b>odd</b>", 8, 1, 8),
                    size_bin("MPI_Send", 16, 1024, 16 << 10),
                    size_bin("MPI_Send", 512 << 10, 2, 1 << 20)])
MANY = run_of(10000, block_ranks=8, links=[
    one for first in range(0, 10000, 8)
    for one in (link(first, first, 7, 7000), link(first, (first + 8) % 10000, 1, 1000))])


class Figures(Case):
    def talk(self, text):
        page = self.call(TINYPROF, "report", "-f", "html", "-", input=text).stdout
        return json.loads(re.search(r'(?s)<script id="data".*?>(.*?)</script>', page)[1])[
            "analysis"]["talk"]

    def test_the_matrix_is_bounded_and_loses_nothing(self):
        talk = self.talk(MANY)
        self.assertEqual((talk["cell_ranks"], talk["pair_ranks"], len(talk["cells"])), (256, 8, 80))
        self.assertEqual(sum(cell["bytes"] for cell in talk["cells"]), 10000 * 1000)

    def test_each_halving_takes_a_shade_off(self):
        sizes = [1024, 800, 512, 256, 1, 0]
        talk = self.talk(run_of(6, links=[link(0, to, 1, size) for to, size in enumerate(sizes)]))
        self.assertEqual([cell["shades"]["bytes"] for cell in talk["cells"]], [8, 8, 7, 6, 1, 0])

    def test_the_largest_figures_that_a_file_may_have_are_drawn(self):
        most = 2 ** 63 - 1
        talk = self.talk(run_of(2, block_ranks=3, links=[link(2 ** 31 - 1, 0, most, most)] * 2,
                                sizes=[size_bin("x", 2 ** 62, 0, most), size_bin("x", 0, 0, 0)]))
        self.assertEqual((len(talk["cells"]), len(talk["histograms"][0]["classes"])), (1, 64))


@heavy
class Browser(test_html.Pages):
    def test_the_matrix_and_the_sizes(self):
        for name, text in ("few", FEW), ("many", MANY), ("silent", run_of(2)):
            self.call(TINYPROF, "report", "-", "-o", f"{name}.html", input=text)
        self.drive("talk")
