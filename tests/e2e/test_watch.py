"""tinyprof watch: on real jobs, and on files that the test saves as a job would."""
import fcntl
import json
import os
import pty
import re
import select
import signal
import socket
import struct
import subprocess
import termios
import time

from mpi_support import MpiCase, program
from support import ENV, TINYPROF, Case, build

SETTINGS = ["tiny_profiler.profile_file=p.json", "tiny_profiler.checkpoint_seconds=0.1"]
PATIENT = ("--patience", "90")  # a busy machine must not pass for a job's death


class Watching(Case):
    def spawn(self, *words, env=None, **options):
        process = subprocess.Popen([str(word) for word in words], cwd=self.folder,
                                   env={**ENV, **(env or {})}, **options)
        self.addCleanup(process.wait, 60)
        self.addCleanup(process.kill)
        return process

    def watch(self, *words):
        with open(self.folder / "seen", "w") as seen:
            self.watcher = self.spawn(TINYPROF, "watch", "-n", "0.02", *words, stdout=seen,
                                      stderr=seen)

    def see(self, pattern):
        deadline = time.monotonic() + 60
        while not (found := re.search(pattern, self.read("seen"))):
            self.assertLess(time.monotonic(), deadline, self.read("seen")[-3000:])
            time.sleep(0.02)
        return found

    def last_view(self, status):
        self.assertEqual(self.watcher.wait(60), status, self.read("seen")[-3000:])
        return self.read("seen").rsplit("p.json: ", 1)[1]


class SerialJobs(Watching):
    def job(self, *words):
        return self.spawn(build("watched.c"), *SETTINGS, *words, stdout=subprocess.DEVNULL)

    def test_it_waits_follows_and_ends_with_the_job(self):
        self.watch("p.json", *PATIENT)
        self.see("waiting for a first checkpoint")
        self.job("tiny_profiler.arena.fields.limit=4MiB")
        self.see(r"running for \d+ s\. Saved \d+ s ago\.\nStep \d+\. Lately [\d.]+ m?s each")
        self.see(r"Memory: [\d.]+ MiB .*\nArena fields: 3.00 MiB of 4.00 MiB \(75 %\)")
        self.see(r"Timers of the last .*\nearly ")
        self.write("switch", "")
        self.see(r"Timers of the last .*\nlate .*\n(\(untimed.*\n)?\n")
        self.write("stop", "")
        self.assertRegex(self.last_view(0), r"(?s)^finished after.*Timers of the whole run.*late")
        self.assertNotIn("\033", self.read("seen"))

    def test_a_crash_is_named(self):
        job = self.job()
        self.watch("p.json", *PATIENT)
        self.see("Timers of the last")
        job.send_signal(signal.SIGSEGV)
        self.assertRegex(self.last_view(0), "^ended by SIGSEGV after")

    def test_a_terminal_is_redrawn_within_its_rows(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 5, 100, 0, 0))
        self.job()
        watcher = self.spawn(TINYPROF, "watch", "p.json", "-n", "0.02", *PATIENT, stdout=theirs,
                             env={"TERM": "xterm"})
        self.addCleanup(os.close, theirs)
        shown, deadline = b"", time.monotonic() + 60
        while not re.search(rb"(?s)finished after.*\033\[J", shown):
            self.assertLess(time.monotonic(), deadline, shown[-2000:])
            shown += os.read(ours, 4096) if select.select([ours], [], [], 0.1)[0] else b""
            if shown.count(b"running for") > 3 and b"Lately" in shown:
                self.write("stop", "")
        self.assertEqual(watcher.wait(60), 0)
        *frames, last = shown.decode().split("\033[H")[1:]
        self.assertEqual(max(frame.count("\n") for frame in frames), 4)
        self.assertTrue(all(frame.endswith("\033[J") for frame in frames))
        self.assertIn("Timers of the whole run", last)

    def test_it_ends_when_its_reader_does(self):
        watcher = self.spawn(TINYPROF, "watch", "p.json", stdout=subprocess.PIPE)
        self.assertIn(b"waiting", watcher.stdout.readline())
        watcher.stdout.close()
        self.assertEqual(watcher.wait(60), 0)


class MpiJobs(Watching, MpiCase):
    def follow(self, *words):
        steps = "MPI_Init initialize begin=solve barrier pid await=stop finalize MPI_Finalize"
        self.watch("p.json", *PATIENT)
        self.start(3, program("mpi_script.c"), *SETTINGS, *words, "--", *steps.split())
        self.see(r"\n3 ranks\.(.*\n)+Timers of the last .*\nsolve ")

    def test_ranks_files_are_followed_until_the_jobs_takes_their_place(self):
        self.follow()
        self.write("stop", "")
        self.assertRegex(self.last_view(0), r"^finished after .*\n3 ranks\.\n")

    def test_a_nodes_file_is_followed_until_a_rank_crashes(self):
        self.follow("tiny_profiler.file_per_node=true")
        self.wait_until(lambda: "rank 1 pid" in self.read("log"))
        os.kill(int(re.search(r"rank 1 pid (\d+)", self.read("log"))[1]), signal.SIGSEGV)
        self.assertRegex(self.last_view(0), "^ended by SIGSEGV on rank 1 after")


def spread(value):
    return {"min": value, "avg": value, "max": value}


def checkpoint(steps, timers, run="new", period=0.1, **meta):
    """`timers` has the seconds of each; the run has lasted their sum."""
    return {"format": "tinyprof-profile", "version": 1,
            "meta": {"seconds": spread(sum(timers.values())), "steps": steps, "run_id": run,
                     "start_time": 1000 if run == "old" else 2000, "complete": False,
                     "ended_by": "checkpoint", **meta},
            "params": {"tiny_profiler.checkpoint_seconds": [str(period)]},
            "timers": [{"name": name, "calls": steps, "inclusive": spread(seconds),
                        "exclusive": spread(seconds)} for name, seconds in timers.items()]}


FINISHED = {"complete": True, "ended_by": "finalize"}


class Files(Watching):
    def save(self, profile, name="p.json", age=0):
        self.write("new", json.dumps(profile))
        os.utime(self.folder / "new", (time.time() - age,) * 2)
        (self.folder / "new").rename(self.folder / name)

    def test_the_rate_and_the_timers_are_those_of_the_interval(self):
        hosts = [{"name": "roomy", "ranks": 1, "resident_bytes": 8 << 30, "limit_bytes": 64 << 30},
                 {"name": "tight", "ranks": 1, "resident_bytes": 3 << 30, "limit_bytes": 4 << 30}]
        self.save(checkpoint(1000, {"push": 90, "write": 10}), age=40)
        self.watch("p.json", *PATIENT)
        self.see(r"Saved [4-8]\d s ago")
        later = checkpoint(1010, {"push": 95, "write": 25}, hosts=hosts, analysed=True)
        later["findings"] = [{"kind": "io", "text": "It writes \033[31m a lot."}]
        self.save(later)
        self.see(r"Step 1010\. Lately 2\.00 s each \(1800 an hour\); 119 ms each over the run\.\n"
                 r"Memory: 3\.00 GiB of 4\.00 GiB \(75 %\) on tight, the fullest host\.\n\n"
                 r"1\. It writes \\x1b\[31m a lot\.\n\n"
                 r"Timers of the last 20\.0 s.*\nwrite +10 +15\.0 s +75\.0.*\npush +10 +5\.00 s")
        self.save(checkpoint(1010, {"push": 125, "write": 25}))
        self.see(r"Step 1010\. No step in the last 30\.0 s")

    def test_a_job_that_falls_silent_is_taken_for_killed(self):
        self.watch("p.json", "--patience", "0.5")
        self.see("waiting for a first")
        self.save(checkpoint(7, {"push": 5}))
        self.assertRegex(self.last_view(1), r"^silent, and taken for killed, after 5 s.*\nStep 7")

    def test_how_long_it_may_be_silent_goes_by_its_period(self):
        for age, state in (1000, "running for"), (1500, "is overdue"), (2000, "an earlier run"):
            self.save(checkpoint(7, {"push": 5}, period=600), age=age)
            self.watch("p.json")
            self.see(state)
            self.watcher.kill()

    def test_an_earlier_jobs_files_do_not_end_it(self):
        self.save(checkpoint(9, {"old": 5}, "old", period=60, **FINISHED), age=7200)
        self.save(checkpoint(9, {"old": 5}, "old", rank=2, job_ranks=3), "p.2.json", age=7300)
        self.watch("p.json", *PATIENT)
        self.see("an earlier run saved this 2 h 0 min ago")
        for rank in range(2):
            self.save(checkpoint(3, {"push": 1}, rank=rank, job_ranks=2), f"p.{rank}.json")
        self.see(r"running for 1 s.*\n2 ranks\.\nStep 3")
        self.assertNotRegex(self.read("seen"), "(?m)^old")

    def test_a_run_that_is_over_is_shown_if_no_other_comes(self):
        self.save(checkpoint(9, {"push": 5}, **FINISHED), age=600)
        self.watch("p.json")
        self.assertRegex(self.last_view(0), r"^finished after 5 s\. Saved 10 min \d+ s ago")

    def test_a_half_written_file_is_left_out_until_it_is_whole(self):
        files = [checkpoint(3, {"push": 1}, rank=rank, job_ranks=2) for rank in range(2)]
        self.write("p.1.json", json.dumps(files[1])[:150])
        self.watch("p.json", *PATIENT)
        self.see(r"Waiting for a whole file: p\.1\.json:1:")
        self.save(files[0], "p.0.json")
        self.see(r"running for .*\nLeft out: p\.1\.json:1:.*\nOnly 1 of 2 ranks")
        self.save(files[1], "p.1.json")
        self.see(r"ago\.\n2 ranks\.")

    def test_a_file_that_stays_unreadable_is_an_error(self):
        done = self.call(TINYPROF, "watch", self.write("p.json", "hello"), "--patience", "0.1",
                         status=1)
        self.assertIn("p.json: not a tinyprof profile", done.stderr)

    def test_a_large_job_is_sampled_by_whichever_name_it_is_given(self):
        names = [f"p.{rank}.json" for rank in range(20)]
        for rank, name in enumerate(names):
            self.save(checkpoint(3, {"push": 1}, rank=rank, job_ranks=20), name)
        for words in ["p.json"], ["p.*.json"], ["p.%r.json"], ["p.7.json"], names:
            self.watch(*words, "--ranks", "6", *PATIENT)
            self.see("A sample of 6 of 20 ranks")
            self.watcher.kill()

    def test_a_hang_is_shown_and_a_rank_outside_the_sample_is_not_taken_for_dead(self):
        waits = [{"call": "MPI_Recv", "kind": "receive", "operation": "MPI_Recv",
                  "communicator": "world", "peer": 1, "tag": 4}]
        for rank in range(3):
            stance = {"rank": rank, "time": 3000, "lasts_seconds": 60, "still_seconds": 500,
                      "sees_mpi": True, "pending": waits if rank != 1 else [],
                      "memberships": [{"id": "world", "rank": rank, "size": 3}]}
            self.save({**checkpoint(3, {"push": 600}, rank=rank, job_ranks=3), "stances": [stance]},
                      f"p.{rank}.json")
        self.watch("p.json", *PATIENT)
        self.see(r"1\. No progress for .*Rank 1 .*is outside MPI")
        self.watcher.kill()
        self.watch("p.json", "--ranks", "2", *PATIENT)
        self.see("(?s)A sample of 2 of 3 ranks.*Timers of")
        self.assertNotIn("No progress", self.read("seen"))

    def test_a_sample_of_nodes_has_none_that_an_earlier_job_left(self):
        for node, job in zip("abcdefg", "1122221"):
            for rank in 2 * (ord(node) % 4), 2 * (ord(node) % 4) + 1:
                self.call(build("settings_app.c"), SETTINGS[0], "tiny_profiler.file_per_node=true",
                          env={"PMI_RANK": str(rank), "PMI_SIZE": "8", "PMI_JOBID": job})
            path = next(self.folder.glob(f"p.host-{socket.gethostname()}.json"))
            os.utime(path, (time.time() - 9000 * (job == "1"),) * 2)
            path.rename(self.folder / f"p.host-{node}.far.json")
        self.watch("p.host-c.far.json", "--ranks", "4")
        self.assertRegex(self.last_view(0), r"^finished .* Saved \d+ s ago.\nA sample of 4 of 8")

    def test_what_cannot_be_watched_is_refused(self):
        for word, status, cause in [("-", 2, "only a file"), ("r%j.json", 2, "the job's number"),
                                    (".", 1, "not a file")]:
            self.assertIn(cause, self.call(TINYPROF, "watch", word, status=status).stderr)
