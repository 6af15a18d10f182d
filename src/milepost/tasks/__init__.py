"""Task files as `Task`s, and the task that a run belongs to."""

from milepost.tasks.files import load_task
from milepost.tasks.folders import load_tasks
from milepost.tasks.matching import TaskSet

__all__ = ["TaskSet", "load_task", "load_tasks"]
