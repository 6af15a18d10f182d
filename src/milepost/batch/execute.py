"""Many files -> their results in order: reused where nothing changed, else graded and stored as they finish."""

import os
from collections import deque
from collections.abc import Callable, Iterator

from msgspec import Struct

from milepost.batch.dataclaw import HarnessErrors
from milepost.batch.desks import Desk
from milepost.batch.discover import Discovery, Found
from milepost.batch.docket import Docket
from milepost.batch.grader import Grader, Job, Outcome
from milepost.batch.pool import Pool
from milepost.batch.store import Store

WINDOW = 1024
"""The most files in hand, and the most results kept waiting for their turn: a few megabytes."""

WORK_PER_WORKER = 2 << 20
"""A hundred short runs, with their `FILE_COST`. At 3 ms each, they take about as long as starting a process."""

FILE_COST = 16 << 10
"""What a run costs whatever its length, as bytes of transcript."""


class Counts(Struct):
    """How far a batch has come."""

    files: int = 0
    graded: int = 0
    reused: int = 0
    passed_over: int = 0
    forgotten: int = 0
    """Stored runs whose transcripts are gone."""

    @property
    def runs(self) -> int:
        return self.graded + self.reused


class _Slot(Struct):
    """The results of one file that have not been passed on yet."""

    results: dict[int, str] = {}
    """By position in the file: a judge decides runs in any order."""
    given: int = 0
    total: int | None = None
    """Known once the file's last run has a result."""


class Batch:
    """Grades what `files` found. Iterate once: each result comes as JSON, and only after it was stored."""

    def __init__(
        self,
        files: Discovery,
        grader: Grader,
        store: Store,
        jobs: int | None,
        warn: Callable[[str], None],
        desk: Desk | None,
    ) -> None:
        self.counts = Counts(passed_over=files.passed_over)
        self._files = files
        self._grader = grader
        self._store = store
        self._jobs = jobs
        self._stores = desk is None or desk.stores
        self._docket = Docket(desk, grader.settings) if desk else None
        self._cores = _cores()
        self._harness = HarnessErrors(warn)
        self._slots: dict[int, _Slot] = {}
        self._waiting: deque[Job] = deque()
        self._pool = Pool(grader, self._waiting)
        self._here = self._grade_here()
        self._midway = False
        """Whether this process has begun a file, which it must then finish before the pool takes over."""
        self._unread: set[int] = set()
        """The files with runs that are still to come from the grader."""
        self._work = 0
        self._held = 0

    def close(self) -> None:
        self._pool.close()

    def __iter__(self) -> Iterator[str]:
        self._grader.register(self._store)
        files = iter(self._files)
        while self.counts.files < self._files.files:
            head = self.counts.files
            while head not in self._slots or max(len(self._slots), self._held) < WINDOW:
                if (file := next(files, None)) is None:
                    break
                self._take(head + len(self._slots), file)
            slot = self._slots[head]
            if slot.given not in slot.results and slot.given != slot.total:
                self._keep(self._advance(head))
            while slot.given in slot.results:
                yield slot.results.pop(slot.given)
                slot.given += 1
                self._held -= 1
            if slot.given == slot.total:
                del self._slots[head]
                self.counts.files += 1
        if self._stores:
            self.counts.forgotten = self._store.forget(self._files.is_gone)

    def _take(self, number: int, file: Found) -> None:
        job = self._grader.job(number, file, self._harness.of(file.path))
        results = self._store.unchanged(file.path, job.stamp, WINDOW) if job.stamp else None
        if results:
            self._slots[number] = _Slot(dict(enumerate(results)), total=len(results))
            self._held += len(results)
            self.counts.reused += len(results)
        else:
            self._slots[number] = _Slot()
            self._waiting.append(job)
            self._unread.add(number)
            self._work += FILE_COST + job.size

    def _advance(self, head: int) -> list[tuple[Job, Outcome]]:
        """Wait for some progress, and give the runs that it finished."""
        docket = self._docket
        # With many results held back, only the run that holds them back is worth waiting for.
        if docket and (docket.full or not self._unread or (self._held >= WINDOW and docket.has(head))):
            return list(docket.collect(patient=True))
        finished = []
        for job, outcome in self._grade(head):
            if outcome.last:
                self._unread.remove(job.number)
            if docket is not None and outcome.doubtful:
                docket.add(job, outcome)
            else:
                finished.append((job, outcome))
        return [*finished, *docket.collect(patient=False)] if docket else finished

    def _grade(self, head: int) -> list[tuple[Job, Outcome]]:
        workers = min(self._jobs, self._files.files) if self._jobs else min(self._cores, self._work // WORK_PER_WORKER)
        if workers < 2 or self._midway:
            return [next(self._here)]
        return self._pool.collect(workers, only=head if self._held >= WINDOW else None)

    def _grade_here(self) -> Iterator[tuple[Job, Outcome]]:
        while True:
            job = self._waiting.popleft()
            for outcome in self._grader.grade(job, self._store):
                self._midway = not outcome.last
                yield job, outcome

    def _keep(self, finished: list[tuple[Job, Outcome]]) -> None:
        if finished and self._stores:
            self._store.save(self._grader.stamp, [(job.file.path, outcome.row) for job, outcome in finished])
        for job, outcome in finished:
            slot = self._slots[job.number]
            if outcome.row is None:
                slot.total = job.start
                self.counts.passed_over += 1
                continue
            slot.results[outcome.row.position] = outcome.row.result
            if outcome.last:
                slot.total = outcome.row.position + 1
            self._held += 1
            self.counts.reused += outcome.reused
            self.counts.graded += not outcome.reused


def _cores() -> int:
    """The cores that this process may use, which in a container can be fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
