"""The roll call at sizes and with delays that no job on this host could have."""
import os
import random
from collections import Counter

from mpi_support import MPICC, MpiCase
from support import ROOT, STAGE, build, heavy

PARTS = [ROOT / f"src/addons/mpi/{name}.c"
         for name in ["roll", "crew", "hosts", "board", "launcher"]]


@heavy
class RollCall(MpiCase):
    def take(self, kind, ranks, hosts, **variables):
        """Gives how many processes found a team of each size, and how many notes were published."""
        program = build("mpi_roll_call.c", "-D_GNU_SOURCE", f"-I{ROOT}/src", *PARTS,
                        STAGE / "lib/libtinyprof.a", compiler=MPICC)
        done = self.call(program, kind, ranks, *["%d:%d:%d:%d" % host for host in hosts],
                         env={"SLURM_JOB_ID": str(os.getpid()), "SLURM_STEP_ID": "0",
                              **variables})
        self.assertEqual([name for name in self.files() if "claimed" not in name], [])
        for name in self.files():
            (self.folder / name).unlink()
        return Counter(map(int, done.stdout.split())), int(done.stderr)

    def test_16384_ranks_need_a_few_notes_for_each_host(self):
        in_blocks = [(128 * host, 1, 128, 0) for host in range(128)]
        in_turn = [(host, 128, 128, 0) for host in range(128)]
        for hosts in [in_blocks, in_turn]:
            teams, notes = self.take("names", 16384, hosts)
            self.assertEqual(teams, {16384: 128})
            self.assertLessEqual(notes, 3 * 128)
        self.assertEqual(self.take("folder", 16384, in_turn), ({16384: 128}, 0))

    def test_a_host_may_have_more_ranks_than_can_wait_at_one_socket(self):
        self.assertEqual(self.take("ranks", 203, [(0, 1, 200, 0), (200, 1, 3, 0)])[0], {203: 203})

    def test_a_rank_of_another_release_is_in_no_team_with_the_others(self):
        """If it is the head, the others report alone."""
        for odd in "0", "3":
            teams, _ = self.take("ranks", 4, [(0, 1, 4, 0)], OTHER_RELEASE=odd,
                                 SLURM_STEP_TASKS_PER_NODE="4")
            self.assertIn(teams, [{1: 1, 3: 3}, {1: 1, 0: 3}])

    def test_some_ranks_of_a_large_job_learn_one_list(self):
        hosts = [(first, 3, 100, 0) for first in [5, 790, 4700]]
        self.assertEqual(self.take("names", 5000, hosts)[0], {300: 3})

    def test_hosts_that_come_just_as_the_time_is_up_never_disagree(self):
        """A disagreement hangs the program."""
        chance = random.Random(14)
        for kind, patience in [("names", 2000)] * 4 + [("folder", 5000)]:
            delays = [0, 0] + [patience + chance.randint(-100, 300) for _ in range(20)]
            chance.shuffle(delays)
            hosts = [(4 * i, 1, 4, delay) for i, delay in enumerate(delays)]
            teams, _ = self.take(kind, 4 * len(hosts) + (kind == "names"), hosts)
            del teams[0]
            self.assertLessEqual(len(teams), 1)
            self.assertEqual(list(teams), [4 * count for count in teams.values()])
