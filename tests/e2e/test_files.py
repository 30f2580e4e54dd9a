"""Which file gets what: two names for one file, open descriptors, and ranks that cannot talk."""
from support import HEADER, TINYPROF, Case, build

ALL = {"profile_file": "p.json", "output_file": "o.txt", "trace_file": "t.json"}


class Files(Case):
    def words(self, **settings):
        return [build("everyday.c", "-D_GNU_SOURCE"),
                *[f"tiny_profiler.{key}={value}" for key, value in settings.items()], "--", "plain"]

    def play(self, env=None, **settings):
        return self.call(*self.words(**settings), env=env)

    def clear(self):
        for name in self.files():
            (self.folder / name).unlink()


class OneFileTwice(Files):
    def test_the_profile_keeps_its_file_however_the_others_spell_it(self):
        (self.folder / "link").symlink_to("p0.json")
        for name in ["p0.json", "./p0.json", self.folder / "p0.json", "link", "p%r.json"]:
            for key in ["output_file", "trace_file"]:
                with self.subTest(key=key, name=name):
                    done = self.play(profile_file="p0.json", **{key: name})
                    self.assertRegex(done.stderr, f"^.*{key} would overwrite profile_file\n$")
                    self.assertIn(HEADER, done.stdout)
                    self.assertEqual(self.load("p0.json")["format"], "tinyprof-profile")
                    (self.folder / "p0.json").unlink()

    def test_the_report_keeps_its_file_from_the_timeline(self):
        done = self.play(output_file="o-%j", trace_file="./o-nojob")
        self.assertIn("trace_file would overwrite output_file", done.stderr)
        self.assertTrue(self.read("o-nojob").startswith(HEADER))

    def test_a_log_behind_a_descriptor_is_added_to(self):
        for number, name in [(3, "/dev/fd/3"), (3, "/proc/self/fd/3"), (2, "/dev/stderr")]:
            script = f'exec {number}>log; echo before >&{number}; "$@"; echo after >&{number}'
            self.call("sh", "-c", script, "-", *self.words(output_file=name),
                      env={"PMI_RANK": "1", "PMI_SIZE": "2"})
            self.assertRegex(self.read("log"), f"(?s)^before\n{HEADER}.*\nafter\n$")


def open_mpi(rank, launch="1"):
    return {"OMPI_COMM_WORLD_RANK": str(rank), "OMPI_COMM_WORLD_SIZE": "2",
            "PMIX_NAMESPACE": launch, **({"SLURM_STEP_ID": "0"} if rank else {})}


def mpich(rank, launch="1"):
    return {"PMI_RANK": str(rank), "PMI_SIZE": "2", "PBS_JOBID": launch}


def slurm(rank, launch="1"):
    return {"SLURM_PROCID": str(rank), "SLURM_STEP_NUM_TASKS": "2", "SLURM_JOB_ID": "9",
            "SLURM_STEP_ID": launch}


class RanksWithoutMpi(Files):
    def test_each_rank_has_its_own_files_and_the_profiles_merge(self):
        for launcher in [open_mpi, mpich, slurm]:
            with self.subTest(launcher.__name__):
                for rank in [0, 1]:
                    self.play(launcher(rank), **ALL)
                self.assertEqual(self.files(), ["o.0.txt", "o.1.txt", "p.0.json", "p.1.json",
                                                "t.0.json", "t.1.json"])
                self.assertIn("Rank 1 of 2", self.read("o.1.txt"))
                merged = self.call(TINYPROF, "report", "p.0.json", "p.1.json")
                self.assertEqual(("2 ranks" in merged.stdout, merged.stderr), (True, ""))

                self.play(launcher(0, launch="2"), **ALL)
                self.assertIn("rank 1 is stale",
                              self.call(TINYPROF, "report", "p.0.json", "p.1.json").stderr)
            self.clear()

    def test_under_tinyprof_run_ranks_that_never_start_mpi_merge_too(self):
        for rank in [0, 1]:
            self.call(TINYPROF, "run", "--", *self.words(profile_file="p.json"), env=slurm(rank))
        merged = self.call(TINYPROF, "report", "p.0.json", "p.1.json")
        self.assertEqual(("2 ranks" in merged.stdout, merged.stderr), (True, ""))

    def test_a_single_process_keeps_its_names(self):
        batch = {"SLURM_PROCID": "0", "SLURM_NTASKS": "8", "SLURM_JOB_ID": "9"}
        for env in [batch, {**batch, "SLURM_STEP_NUM_TASKS": "1"},
                    {**slurm(1), "OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "1"}]:
            self.play(env, **ALL)
            self.assertEqual(self.files(), ["o.txt", "p.json", "t.json"])
            self.assertNotIn("rank", self.load("p.json")["meta"])
            self.clear()

    def test_a_name_with_the_rank_or_the_process_id_is_left_as_it_is(self):
        self.play(slurm(1), profile_file="p%r.json", output_file="o%p.txt")
        self.assertRegex(" ".join(self.files()), r"^o\d+\.txt p1\.json$")

    def test_a_launcher_that_gives_no_size_still_keeps_ranks_apart(self):
        for rank in "01":
            self.play({"PMIX_RANK": rank}, profile_file="p.json")
        self.assertEqual(self.files(), ["p.1.json", "p.json"])

    def test_every_rank_tells_of_its_own_mistakes(self):
        done = self.call(*self.words(verbose="x"), env=slurm(1), status=None)
        self.assertIn("tiny_profiler.verbose", done.stderr)
