import json

import pytest


@pytest.fixture
def folder(tmp_path):
    """Writes tasks, given by their file's path without a suffix, and gives their folder."""

    def write(tasks):
        for name, fields in tasks.items():
            file = tmp_path / f"{name}.json"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps({"answer": 1, **fields}))
        return tmp_path

    return write
