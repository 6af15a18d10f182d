from tests.batch.project import grade, milepost

__all__ = ["grade", "milepost"]
