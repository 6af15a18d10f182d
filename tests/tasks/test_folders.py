import pytest

from milepost.errors import TaskError
from milepost.tasks import load_task, load_tasks


def ids(path):
    return [task.id for task in load_tasks(path)]


def test_only_repeated_ids_gain_a_category(folder):
    tasks = {"a/one": {}, "b/one": {"metadata": {"category": "c"}}, "b/two": {"metadata": {"category": "c"}}}
    assert ids(folder({**tasks, ".backup/two": {}})) == ["a/one", "c/one", "two"]


def test_a_dataclaw_id_does_not_depend_on_what_else_is_loaded(folder):
    root = folder({"assets/qa_gold/risk/easy001": {"metadata": {"category": "risk"}}, "assets/database/names": {}})
    (root / "tasks").mkdir()
    (root / "tasks" / "README.md").write_text("Specs")
    (root / "tasks" / "task_001_risk_easy_easy001.md").write_text("---\ngold_file: qa_gold/risk/easy001.json\n---\n")
    for path in ("", "assets", "assets/qa_gold/risk", "tasks", "tasks/task_001_risk_easy_easy001.md"):
        assert ids(root / path) == ["risk/easy001"]
    assert load_task(root / "assets/qa_gold/risk/easy001.json").id == "risk/easy001"


def test_one_id_twice_in_a_category_names_both_files(folder):
    with pytest.raises(TaskError, match=r"b\.json: its `id` 'x' is also that of .*a\.json"):
        load_tasks(folder({"a": {"id": "x"}, "b": {"id": "x"}}))


def test_no_tasks_is_an_error(tmp_path):
    with pytest.raises(TaskError, match="no task file"):
        load_tasks(tmp_path)
    with pytest.raises(TaskError, match="missing: cannot be read"):
        load_tasks(tmp_path / "missing")


def test_public_tasks_load(shared):
    gold = load_tasks(shared / "data" / "dataclaw")
    assert (len(gold), sum(len(task.milestones) for task in gold)) == (26, 140)
    assert gold["risk_assessment/medium009"].gold_steps == 6
    assert all(task == gold[task.id] for task in load_tasks(shared / "data" / "dataclaw" / "tasks"))
    labelled = shared / "data" / "labelled-runs" / "tasks"
    assert ids(labelled) == sorted(file.stem for file in labelled.iterdir())
