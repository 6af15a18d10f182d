"""Worker processes. The standard pools lose all pending work when one worker dies; this one loses one run."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from contextlib import suppress
from multiprocessing.connection import Connection, wait

from msgspec.structs import replace

from milepost.batch.grader import Grader, Job, Outcome
from milepost.batch.store import Store
from milepost.errors import MilepostError

# Spawn is the only way that every system has, and the only safe one beside threads and an open database.
_CONTEXT = multiprocessing.get_context("spawn")
_JOBS_AHEAD = 8
"""Enough to keep a worker busy while the parent writes, and too few to fill a pipe, where both sides would wait."""


class _Worker:
    def __init__(self) -> None:
        self.ready = False
        self.jobs: deque[Job] = deque()
        self.pipe, far_end = _CONTEXT.Pipe()
        self.process = _CONTEXT.Process(target=_serve, args=(far_end,), daemon=True)
        # Inherited, so that Ctrl-C cannot catch the worker in its imports and print a traceback.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self.process.start()
        finally:
            signal.signal(signal.SIGINT, handler)
            far_end.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class Pool:
    """Takes jobs from the front of `waiting`, and puts back those that a dead worker left."""

    def __init__(self, grader: Grader, waiting: deque[Job]) -> None:
        self._grader = grader
        self._waiting = waiting
        self._workers: list[_Worker] = []
        self._failed_starts = 0

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()

    def collect(self, size: int, only: int | None = None) -> list[tuple[Job, Outcome]]:
        """Keep up to `size` workers busy, and wait for what they finish. With `only`, hear just that job's worker."""
        while len(self._workers) < min(size, len(self._waiting) + sum(len(w.jobs) for w in self._workers)):
            self._workers.append(_Worker())
        self._hand_out(size)
        heard = [w for w in self._workers if w.jobs and w.jobs[0].number == only] or list(self._workers)
        speaking = wait([worker.pipe for worker in heard])
        return [pair for worker in heard if worker.pipe in speaking for pair in self._hear(worker, size)]

    def _hand_out(self, size: int) -> None:
        # The last few jobs go out singly, so that none waits behind a long one while a worker is idle.
        for depth in range(_JOBS_AHEAD):
            for worker in self._workers:
                if worker.ready and len(worker.jobs) == depth and len(self._waiting) > depth * size:
                    job = self._waiting.popleft()
                    try:
                        worker.pipe.send(job)
                        worker.jobs.append(job)
                    except OSError:  # It has died, as its pipe will tell.
                        self._waiting.appendleft(job)

    def _hear(self, worker: _Worker, size: int) -> list[tuple[Job, Outcome]]:
        try:
            message = worker.pipe.recv()
            if not worker.ready:
                worker.pipe.send(self._grader)
                worker.ready = True
                return []
        except (EOFError, OSError):
            return self._bury(worker, size)
        if isinstance(message, MilepostError):
            raise message
        job = worker.jobs.popleft()
        if not message.last:
            worker.jobs.appendleft(replace(job, start=job.start + 1, death=None))
        return [(job, message)]

    def _bury(self, worker: _Worker, size: int) -> list[tuple[Job, Outcome]]:
        worker.process.join(timeout=1)
        worker.stop()
        self._workers.remove(worker)
        self._failed_starts += not worker.ready
        if self._failed_starts > size:
            raise MilepostError("worker processes cannot start here; try --jobs 1")
        if not worker.jobs:
            return []
        job = worker.jobs.popleft()
        self._waiting.extendleft(reversed(worker.jobs))
        if job.death:
            return [(job, self._grader.give_up(job))]
        # Another worker names the fatal run without grading it, and goes on with the rest of the file.
        death = f"the worker process died (exit code {worker.process.exitcode})"
        self._waiting.appendleft(replace(job, death=death))
        return []


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):  # The parent is gone.
        pipe.send("ready")
        grader: Grader = pipe.recv()
        try:
            with Store(grader.out) as store:
                while True:
                    for outcome in grader.grade(pipe.recv(), store):
                        pipe.send(outcome)
        except MilepostError as error:
            pipe.send(error)


def _die_with_parent() -> None:
    """A killed parent cannot stop its workers, and one in a long run would not notice its pipe closing."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
