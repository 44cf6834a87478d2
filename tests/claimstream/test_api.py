import json
import subprocess
import sys
from datetime import date

import pytest

from claimstream import Claimstream, FactCheck, SetupError
from indexer.store import open_store
from tests.fixtures.demo_index import PIN, PIN_CHECK
from tests.fixtures.indexes import HashEmbedder


def test_records_go_in_and_events_come_out(judge_server):
    problems = []
    monitor = Claimstream(judge_url=judge_server.url, on_bad=problems.append)
    monitor.index([{"id": "sun", "claim": "Sunscreen causes skin cancer.", "rating": "Not true"}, {"id": "empty"}])
    assert list(monitor.match([{"id": 1, "text": PIN}])) == []
    monitor.index([PIN_CHECK])
    events = list(monitor.match([{"id": 1, "text": PIN}, {"id": 2}, {"id": 3, "text": "Sunscreen gives you cancer"}]))
    assert [(each.post.id, each.factcheck.id) for each in events] == [("1", PIN_CHECK.id), ("3", "sun")]
    assert events[1].factcheck.verdict == "false"
    assert [(problem.source, problem.line) for problem in problems] == [("FactCheck", 2), ("Post", 2)]


def test_records_are_stored_as_the_same_lines_of_a_file_are(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("indexer.indexing.load_embedder", lambda *_: HashEmbedder())
    records = [
        {"id": 0, "title": "Hoax: the dam burst", "published": "28 January 2021"},
        {"id": "1", "claim": "Tolls rose", "rating": "Two anchors", "verdict": "Misleading", "published": "01/02/2021"},
        {"claim": "Ferries are free", "rating": "Correct", "published": date(2021, 3, 4)},
    ]
    problems = []
    monitor = Claimstream(on_bad=problems.append)
    monitor.index([*records, "no record"])
    stored = {each.verdict: each.published for each in open_store(monitor.settings).snapshot().factchecks}
    assert stored == {"false": "2021-01-28", "misleading": None, "true": "2021-03-04"}
    assert [problem.line for problem in problems] == [4]
    assert "FactCheck:2: the date '01/02/2021'" in caplog.text

    (file := tmp_path / "checks.json").write_text(json.dumps(records, default=str))
    assert monitor.index(file).unchanged == 3
    assert monitor.index([FactCheck(**records[0])]).unchanged == 1


def test_a_misspelt_setting_is_named():
    with pytest.raises(SetupError, match="did you mean 'top_k'"):
        Claimstream(topk=3)


def test_importing_the_package_loads_no_model_library():
    check = "import sys, claimstream.cli; sys.exit(bool({'numpy', 'torch', 'pydantic'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
