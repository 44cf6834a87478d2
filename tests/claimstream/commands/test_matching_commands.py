import json
import os
import signal
import subprocess
import sys

import pytest

from tests.fixtures.demo_index import PIN, PIN_CHECK

POST = json.dumps({"id": "1", "text": PIN})


def claimstream(*arguments, text=None, cwd=None, **settings):
    environment = os.environ | {f"CLAIMSTREAM_{name.upper()}": str(value) for name, value in settings.items()}
    command = [sys.executable, "-m", "claimstream", *map(str, arguments)]
    done = subprocess.run(command, input=text, env=environment, cwd=cwd, capture_output=True, text=True, timeout=1200)
    assert "Traceback" not in done.stderr
    return done


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_match_reports_a_bad_line_and_goes_on(demo_settings):
    deletion = json.dumps({"delete": {"status": {"id_str": "7"}}})
    done = claimstream("match", "-", text=f"{POST}\n{{broken\n{POST}\n{deletion}\n", home=demo_settings.home)
    assert [(event["type"], event["post"]["id"]) for event in lines(done)] == [("match", "1"), ("retraction", "7")]
    assert ":2: " in done.stderr
    assert "2 posts read, 0 skipped, 1 pair judged, 2 posts matched" in done.stderr
    assert done.returncode == 1


def test_match_without_an_index_says_what_to_do():
    done = claimstream("match", "-", text=POST)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "claimstream index" in done.stderr


def test_a_failing_judge_leaves_earlier_events_alone(demo_settings, judge_server, tmp_path):
    (events := tmp_path / "events.jsonl").write_text("earlier")
    judge_server.status = 503
    options = {"home": demo_settings.home, "judge_url": judge_server.url, "judge_model": "x", "judge_retries": 0}
    assert claimstream("match", "-", "-o", events, text=POST, **options).returncode == 3
    assert events.read_text() == "earlier"


@pytest.mark.parametrize("command", ["match", "search"])
def test_the_input_is_never_overwritten(command, demo_settings, tmp_path):
    (file := tmp_path / "posts.jsonl").write_text(POST)
    for source in (file, tmp_path):
        assert claimstream(command, source, "-o", file, home=demo_settings.home).returncode == 2
    assert file.read_text() == POST


def test_ctrl_c_on_an_open_pipe_ends_quietly(demo_settings, judge_server):
    environment = os.environ | judge_server.environment | {"CLAIMSTREAM_HOME": str(demo_settings.home)}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-m", "claimstream", "match", "-"]
    with subprocess.Popen(command, env=environment, text=True, **pipes) as process:
        print(POST, file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["tier"] == "alert"
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert "Fatal" not in process.stderr.read()


def test_search_prints_the_contracts_shape(demo_settings):
    [line] = lines(claimstream("search", "-", "--top", 2, text=POST, home=demo_settings.home, rerank=False))
    assert (line["post_id"], line["candidates"][0]["factcheck_id"]) == ("1", PIN_CHECK.id)
    assert [list(candidate) for candidate in line["candidates"]] == [["factcheck_id", "score"]] * 2


def test_judge_keeps_each_answer_beside_its_row(judge_server):
    judge_server.refuse, judge_server.answer = "filtered", lambda prompt: "No" if "soup" in prompt else "Yes"
    rows = "".join(f"{post}\t{PIN_CHECK.claim}\n" for post in (PIN, "a filtered post", "Lovely soup"))
    done = claimstream("judge", "-", text=f"claim1\tclaim2\n{rows}", judge_url=judge_server.url, judge_model="x")
    assert [line["match"] for line in lines(done)] == [True, None, False]
    assert done.returncode == 1


def test_demo_ignores_the_users_own_index_and_servers(tmp_path):
    home = tmp_path / "home"
    done = claimstream("demo", cwd=tmp_path, home=home, qdrant_url="http://127.0.0.1:1", judge_url="http://127.0.0.1:1")
    assert done.returncode == 0
    assert "alert" in done.stdout
    assert "300 posts read" in done.stderr
    assert "<html" in (tmp_path / "claimstream-demo.html").read_text(encoding="utf-8")
    assert not home.exists()
