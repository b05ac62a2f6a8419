import subprocess
import sys
import threading

from sonotrace.errors import SonotraceError
from sonotrace.study import worker
from sonotrace.study.store import Found

HOLD = (
    "import filelock, sys; lock = filelock.FileLock(sys.argv[1]); lock.acquire(); print(); input()"
)


def pretend(monkeypatch, before=lambda run: None):
    done = []

    def conduct(run, store):
        before(run)
        assert not (run.locator and store.pending(run.locator))
        done.append(run)
        for test in store.pending(run):
            store.keep(run, test, Found(boxes=()))

    monkeypatch.setattr(worker, "conduct", conduct)
    monkeypatch.setattr(worker, "_SECONDS_BETWEEN_LOOKS", 0.01)
    return done


def test_two_workers_work_at_once_and_repeat_nothing(paper_study, monkeypatch):
    study, both = paper_study("BUS-BRA", size="smoke"), threading.Barrier(2)
    runs = study.schedule.runs
    done = pretend(monkeypatch, lambda run: run in runs[1:3] and both.wait(60))
    other = threading.Thread(target=worker.work, args=(runs, study.store, lambda: None))
    other.start()
    worker.work(runs, study.store, lambda: None)
    other.join()
    assert sorted(map(runs.index, done)) == list(range(len(runs)))


def test_a_killed_workers_run_is_taken_over(paper_study, monkeypatch):
    study, done = paper_study("BUS-BRA", size="smoke"), pretend(monkeypatch)
    runs = study.schedule.runs
    command = [sys.executable, "-u", "-c", HOLD, study.store.lock(runs[1].key).lock_file]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        worker.work(runs, study.store, lambda: len(done) == len(runs) - 1 and holder.kill())
    assert done == [runs[0], *runs[2:], runs[1]]


def test_a_failure_stops_only_what_depends_on_it(paper_study, monkeypatch):
    study = paper_study("BUS-BRA")
    runs = study.schedule.runs

    def first_fails(run):
        if run is runs[0]:
            raise SonotraceError("Training diverged.")

    done = pretend(monkeypatch, first_fails)
    failed = worker.work(runs, study.store, lambda: None)
    assert set(failed) == {runs[0], *(run for run in runs if run.locator is runs[0])}
    assert set(done) == set(runs) - set(failed)
