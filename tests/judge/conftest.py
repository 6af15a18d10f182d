from tests.batch.project import grade, milepost
from tests.judge.scripted import judged, server

__all__ = ["grade", "judged", "milepost", "server"]
