"""Jobs in which only some ranks are profiled, or may be."""
import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from mpi_guests import RUN, SAVE, TALK, TIMED, GuestCase, linked, one_each, plain, said, warnings
from mpi_support import MPICC, is_open_mpi, launcher
from support import ENV, HEADER, STAGE, heavy, only_if

RANK = "${PMI_RANK:-$PMIX_RANK}"


def launcher_over_tcp(leave_out="btl"):
    """Open MPI's, for ranks that share no memory."""
    words = re.sub(rf"--mca ({leave_out}) \S+", "", " ".join(launcher())).split()
    return [*words, "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo"]


class Partial(GuestCase):
    def launch(self, *words, front=(), **options):
        return self.call(*front, *self.launcher(), *words, stdin=subprocess.DEVNULL, timeout=90,
                         **options)

    def launcher(self):
        return launcher()

    def only_on(self, *ranks):
        """A wrapper that puts `tinyprof run` on these ranks."""
        cases, run = "|".join(map(str, ranks)), " ".join(map(str, RUN))
        return self.script("wrapper", f'case {RANK} in {cases}) exec {run} "$@";; esac; exec "$@"')


class OneHost(Partial):
    def test_one_of_two_programs_is_profiled(self):
        self.check_merged(self.launch(*one_each(RUN + plain(), plain())), [0], 2)
        self.check_merged(self.launch(*one_each(plain(), RUN + plain())), [1], 2)

    def test_a_wrapper_profiles_some_ranks_of_one_program(self):
        self.check_merged(self.launch("-n", 4, self.only_on(1, 3), *plain()), [1, 3], 4)

    def test_the_others_may_go_straight_to_the_end(self):
        done = self.launch("-n", 3, self.only_on(0, 2), *plain("MPI_Init MPI_Finalize"))
        self.assertEqual(done.stdout.count("Only 2 of 3 ranks"), 1)

    def test_a_rank_may_lose_the_preload(self):
        done = self.launch(*one_each(plain(), ["env", "-u", "LD_PRELOAD", *plain()], plain()),
                           front=RUN)
        self.check_merged(done, [0, 2], 3)

    @heavy
    def test_a_rank_may_lack_its_monitor(self):
        prefix = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, prefix)
        for part in ["bin", "lib"]:
            shutil.copytree(STAGE / part, prefix / part, symlinks=True,
                            ignore=shutil.ignore_patterns("mpi-*.so", "*.a"))
        done = self.launch(*one_each([prefix / "bin/tinyprof", "run", "--", *plain()],
                                     RUN + plain(), RUN + plain()))
        self.check_sums(done, 3)
        self.assertEqual(self.load("p.json")["meta"]["ranks"], 2)

    def test_a_linked_program_runs_beside_one_that_is_not(self):
        self.check_merged(self.launch(*one_each(plain(), linked(), linked())), [1, 2], 3, reports=2)

    def test_linked_and_preloaded_programs_make_one_report(self):
        steps = "MPI_Init initialize talk finalize barrier MPI_Finalize"
        others = plain("MPI_Init talk barrier MPI_Finalize")
        self.check_merged(self.launch(*one_each(RUN + others, others, linked(steps))), [0, 2], 3)

    def test_a_linked_program_may_be_under_tinyprof_run_on_some_ranks(self):
        self.check_merged(self.launch("-n", 3, self.only_on(1, 2), *linked(TALK)), [1, 2], 3)
        self.check_merged(self.launch("-n", 3, self.only_on(1), *linked()), [0, 1, 2], 3, reports=2)

    def test_ranks_need_share_no_folder_and_write_to_none(self):
        own = self.script("own", f'export TMPDIR=/proc/none/{RANK} HOME=/proc; cd /proc; exec "$@"')
        run = [*RUN[:2], f"tiny_profiler.profile_file={self.folder}/p.json", "--"]
        self.check_merged(self.launch("-n", 2, own, *run, *plain()), [0, 1], 2)

    def test_a_program_may_start_without_a_launcher(self):
        env = {"OMPI_MCA_ess_singleton_isolated": "1", "OMPI_MCA_btl": "self", "UCX_TLS": "self"}
        self.check_merged(self.call(*RUN, *plain(), env=env), [0], 1)

    @heavy
    def test_jobs_that_start_together_in_one_folder_stay_apart(self):
        """Each job's first rank waits in MPI_Init until all have started."""
        def start(name, profiled):
            run = [*RUN[:2], f"tiny_profiler.profile_file={name}.json", "--"]
            early, late = plain(f"pid {TALK}"), plain(f"await=go {TALK}")
            words = one_each(run + early, *[run * (rank in profiled) + late for rank in [1, 2]])
            with open(self.folder / name, "w") as log:
                job = subprocess.Popen([str(word) for word in (*launcher(), *words)], env=ENV,
                                       cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log)
            self.addCleanup(job.wait, 60)
            self.addCleanup(job.terminate)
            self.wait_until(lambda: " pid " in self.read(name))
            return job
        killed = start("log", [1, 2])
        os.kill(int(re.search(r"pid (\d+)", self.read("log"))[1]), signal.SIGKILL)
        killed.wait(60)
        self.clear()
        self.write("log", "")
        jobs = [start("a", [1, 2]), start("b", [2])]
        self.write("go", "")
        self.assertEqual([job.wait(90) for job in jobs], [0, 0])
        self.assertEqual([self.load(f"{name}.json")["meta"]["ranks"] for name in "ab"], [3, 2])

    # MPICH cannot spawn over UCX.
    @only_if("mpich" not in MPICC)
    def test_spawned_ranks_are_a_job_with_files_of_its_own(self):
        done = self.call(*RUN, *launcher_over_tcp(), "-n", 1,
                         *plain("MPI_Init talk spawn=2 MPI_Finalize"), stdin=subprocess.DEVNULL)
        self.assertEqual((sorted(said(done, "sum")), done.stdout.count(HEADER)), ([0, 1, 1], 2))
        self.assertRegex(" ".join(self.results()), r"^p\.json p\.pid\d+\.json$")
        self.assertEqual([self.load(name)["meta"]["ranks"] for name in self.results()], [1, 2])


# Open MPI 5's daemons cannot be kept to the loopback interface.
@only_if("openmpi5" not in MPICC)
class SeveralHosts(Partial):
    """The launcher starts a daemon for each of two hosts, both on this one."""

    def launcher(self):
        hosts = "127.0.0.2:2,127.0.0.3:2"
        if not is_open_mpi():
            return [*launcher(), "-hosts", hosts]
        scratch = tempfile.mkdtemp()
        self.addCleanup(shutil.rmtree, scratch)
        agent = self.script("agent",
                            f'export TMPDIR={scratch}/$1; mkdir -p $TMPDIR; shift; eval "$*"')
        return [*launcher_over_tcp("plm|btl"), "--mca", "plm_rsh_agent", agent, "--host", hosts]

    def test_all_ranks_merge_with_no_shared_folder(self):
        away = self.script("away", 'cd /proc; HOME=/proc exec "$@"')
        save = f"tiny_profiler.profile_file={self.folder}/p.json"
        done = self.launch("-n", 4, away, *RUN[:2], save, "--", *plain())
        self.check_merged(done, [0, 1, 2, 3], 4)
        done = self.launch("-n", 4, away, *linked(TIMED.replace(SAVE, save)))
        self.check_merged(done, [0, 1, 2, 3], 4, reports=2)

    @heavy
    def test_some_ranks_of_each_host_merge(self):
        self.check_merged(self.launch("-n", 4, self.only_on(0, 3), *plain()), [0, 3], 4)

    @heavy
    def test_rank_0_need_not_be_profiled(self):
        done = self.launch(*one_each(plain(), linked(), linked(), linked()))
        self.check_merged(done, [1, 2, 3], 4, reports=2)
        self.check_merged(self.launch("-n", 4, self.only_on(2, 3), *plain()), [2, 3], 4)


class Srun(Partial):
    """Ranks see only what srun would tell them, and so know of no name service. They are dealt in
    turn to two hosts."""

    def srun(self, ranks, *words, more="", layout="2(x2)"):
        front = self.script("srun", f"""
            unset OMPI_COMM_WORLD_SIZE MPI_LOCALNRANKS MPI_LOCALRANKID
            export SLURM_JOB_ID={os.getpid()} SLURM_STEP_ID=0 SLURM_NODEID=$(({RANK} % 2))
            export SLURM_STEP_TASKS_PER_NODE='{layout}' HOME=/proc
            {more}
            exec "$@" """)
        return self.launch("-n", ranks, front, *words)

    def test_hosts_meet_in_the_working_folder_and_leave_nothing_there(self):
        self.check_merged(self.srun(4, *RUN, *plain()), [0, 1, 2, 3], 4)

    @heavy
    def test_another_folder_serves_where_that_cannot_be_written(self):
        save = f"tiny_profiler.profile_file={self.folder}/p.json"
        for variable in ["HOME", "TINYPROF_SHARED_DIR"]:
            done = self.srun(2, *RUN[:2], save, "--", *plain(),
                             more=f"export {variable}=$PWD; cd /proc", layout="1(x2)")
            self.check_merged(done, [0, 1], 2)

    def test_with_no_folder_ranks_report_alone_unless_all_are_vouched_for(self):
        nowhere = "export TINYPROF_SHARED_DIR=/proc"
        done = self.srun(4, *RUN, *plain(), more=nowhere)
        self.assertEqual(len(warnings(done)), 2)
        self.check_alone(done, [0, 1, 2, 3], 4, "no folder can be written")
        done = self.srun(4, *RUN, *plain(), more=f"{nowhere} TINYPROF_ALL_RANKS=1")
        self.check_merged(done, [0, 1, 2, 3], 4)

    def test_a_linked_program_merges_with_no_folder(self):
        save = f"tiny_profiler.profile_file={self.folder}/p.json"
        done = self.srun(4, *linked(TIMED.replace(SAVE, save)), more="cd /proc")
        self.check_merged(done, [0, 1, 2, 3], 4, reports=2)

    def test_on_one_host_some_ranks_merge(self):
        done = self.srun(3, self.only_on(1, 2), *plain(), more="SLURM_NODEID=0", layout="3")
        self.check_merged(done, [1, 2], 3)

    @heavy
    def test_on_several_hosts_some_ranks_report_alone(self):
        for ranks in [[0, 1, 3], [1, 2]]:
            done = self.srun(4, self.only_on(*ranks), *plain())
            self.check_alone(done, ranks, 4, "some ranks are not profiled")
