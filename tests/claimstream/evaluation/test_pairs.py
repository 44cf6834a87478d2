from itertools import count
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from claimstream.commands.eval import app
from indexer.errors import OutageError, SetupError
from tests.claimstream.evaluation.support import evaluate, figures_of, table_file
from tests.fixtures.judge_server import failure

# The stand-in says yes to "SAME": it finds 8 of 10 true pairs, and takes 1 of 10 false ones.
ROWS = [(f"post {n} {'SAME' if n < 8 or n == 10 else 'other'}", f"check {n}", int(n < 10)) for n in range(20)]


@pytest.fixture
def pairs(tmp_path):
    return table_file(tmp_path / "pairs.tsv", [("claim1", "claim2", "label"), *ROWS])


@pytest.fixture
def server(judge_server, monkeypatch):
    judge_server.answer = lambda prompt: "Yes" if "SAME" in prompt.rpartition("\n")[2] else "No"
    for name, value in (judge_server.environment | {"CLAIMSTREAM_JUDGE_RETRIES": "0"}).items():
        monkeypatch.setenv(name, value)
    return judge_server


def test_the_table_has_a_row_for_each_template_and_number_of_shots(server, pairs):
    choices = ["--template", "pd-6", "--template", "PD-6+NLI-5", "--shots", 0, "--shots", 10]
    rows = figures_of("pairs", pairs, *choices)
    assert [(row["template"], row["shots"]) for row in rows] == [
        (t, n) for t in ("PD-6", "PD-6+NLI-5") for n in (0, 10)
    ]
    assert server.count == 4 * (20 + 1)
    for row in rows:
        assert row["figures"]["accuracy"]["value"] == pytest.approx(17 / 20)
        assert row["figures"]["f1"]["value"] == pytest.approx((16 / 19 + 18 / 21) / 2)
    assert evaluate("pairs", pairs, *choices).stdout.count(" 85.0 (") == 4 * 3


def test_all_gives_the_13_templates_and_the_papers_ensembles(server, pairs):
    templates = [row["template"] for row in figures_of("pairs", pairs, "--template", "all")]
    assert len(set(templates)) == 16
    assert templates[-3:] == ["PD-6+CM-1", "PD-6+PD-6", "PD-6+NLI-5"]


def test_after_an_outage_no_answer_is_paid_for_twice(server, pairs, monkeypatch):
    monkeypatch.setenv("CLAIMSTREAM_JUDGE_CONCURRENCY", "4")
    calls = count()
    server.script = lambda _: failure(503) if next(calls) > 12 else None
    with pytest.raises(OutageError):
        evaluate("pairs", pairs)
    server.script, server.count = None, 0
    [resumed] = figures_of("pairs", pairs)
    assert (resumed["reused"], server.count) == (12, 8 + 1)
    [fresh] = figures_of("pairs", pairs, "--fresh")
    assert (fresh["reused"], fresh["figures"]) == (0, resumed["figures"])


def test_a_row_that_fails_does_not_hide_those_before_it(server, pairs):
    server.script = lambda body: failure(503) if "true or false" in str(body) else None
    result = CliRunner().invoke(app, ["pairs", str(pairs), "--template", "PD-6", "--template", "NLI-2"])
    assert isinstance(result.exception, OutageError)
    assert "PD-6, 0-shot" in result.stdout
    assert "Stopped in NLI-2" in result.stderr


@pytest.mark.parametrize(("name", "value"), [("MODEL", "other"), ("SWAP", "1"), ("SECOND_LOOK", "0")])
def test_rulings_of_another_judge_are_not_reused(server, pairs, monkeypatch, name, value):
    evaluate("pairs", pairs)
    monkeypatch.setenv(f"CLAIMSTREAM_JUDGE_{name}", value)
    assert figures_of("pairs", pairs)[0]["reused"] == 0


def test_a_refused_pair_is_counted_apart_and_never_as_a_no(server, pairs):
    server.refuse = "post 9 "
    [row] = figures_of("pairs", pairs)
    assert (row["refused"], row["figures"]["pairs"]) == (1, 19)
    assert row["figures"]["accuracy"]["value"] == pytest.approx(17 / 19)


def test_examples_in_the_prompt_are_left_out_of_every_row(server, pairs, monkeypatch):
    monkeypatch.setenv("CLAIMSTREAM_JUDGE_EXAMPLES", str(pairs))
    assert [row["figures"]["pairs"] for row in figures_of("pairs", pairs, "--shots", 0, "--shots", 4)] == [16, 16]
    with pytest.raises(SetupError, match="Every pair"):
        evaluate("pairs", pairs, "--shots", 20)


def test_the_judge_reads_posts_as_the_matcher_cleans_them(server, tmp_path):
    evaluate("pairs", table_file(tmp_path / "raw.tsv", [("RT #DamBurst https://example.org/a", "check", 1)]))
    assert '"Dam Burst"' in server.requests[-1]["messages"][-1]["content"]


def test_a_bad_row_is_named_and_the_rest_are_measured(server, tmp_path):
    result = evaluate("pairs", table_file(tmp_path / "bad.tsv", [*ROWS, ("post", "check", "maybe")]), code=1)
    assert "bad.tsv:21: 'maybe' is no label" in result.stderr
    assert " 20 " in result.stdout


def test_a_wrong_template_costs_no_call(server, pairs):
    with pytest.raises(SetupError, match="name one of"):
        evaluate("pairs", pairs, "--template", "PD-6", "--template", "PD-9")
    assert server.count == 0


def test_the_embedded_judge_is_measured_and_resumed_too(tmp_path):
    rows = [("The dam burst on Monday.", "On Monday the dam burst.", 1), ("I like soup.", "A comet hit the moon.", 0)]
    path = table_file(tmp_path / "pairs.tsv", rows)
    [first], [second] = figures_of("pairs", path), figures_of("pairs", path)
    assert first["figures"]["auc"] == 1
    assert (second["reused"], second["figures"]) == (2, first["figures"])


def test_the_embedded_judge_runs_on_the_chosen_runtime_and_keeps_its_rulings_apart(pairs, monkeypatch):
    def says_yes_in_float32(_, runtime):
        ruling = SimpleNamespace(match=runtime == "float32", log_odds=0.0, tokens=0)
        return SimpleNamespace(name="embedded", remote=False, judge=lambda batch: [ruling] * len(batch))

    monkeypatch.setattr("matchers.judges.embedded.EmbeddedJudge", says_yes_in_float32)
    table_file(pairs, ROWS[:4])
    for runtime, reused, accuracy in [("int8", 0, 0), ("float32", 0, 1), ("int8", 4, 0)]:
        monkeypatch.setenv("CLAIMSTREAM_RUNTIME", runtime)
        [row] = figures_of("pairs", pairs)
        assert (row["reused"], row["figures"]["accuracy"]["value"]) == (reused, accuracy)


TRUE_PAIRS = [
    ("The harbour bridge collapsed in the storm", "The harbour bridge collapsed in a storm", 1),
    ("Lemon water cures malaria", "Drinking hot lemon juice is a cure for malaria", 1),
    ("They found votes in the canal", "Ballots were discovered floating in a waterway", 1),
]


def test_the_median_rule_keeps_the_closer_half_of_the_true_pairs(tmp_path):
    path = table_file(tmp_path / "pairs.tsv", [*TRUE_PAIRS, ("I like soup", "A comet hit the moon", 0)])
    by_median = figures_of("baseline", path, "--validation", path)
    assert 0.7 < by_median["threshold"] < 0.95
    assert (by_median["figures"]["accuracy"]["value"], by_median["figures"]["auc"]) == (0.75, 1)
    assert figures_of("baseline", path, "--threshold", 0.3)["figures"]["f1"]["value"] == 1
    assert figures_of("baseline", path)["threshold"] == 0.64


def test_the_baseline_takes_a_denial_as_it_stands(tmp_path):
    denial = "No, the tower did not burn"
    path = table_file(tmp_path / "pairs.tsv", [(denial, denial, 1), ("I like soup", denial, 0)])
    assert figures_of("baseline", path, "--validation", path)["threshold"] == pytest.approx(1, abs=0.001)


def test_the_papers_threshold_is_not_lent_to_another_model(pairs):
    with pytest.raises(SetupError, match="--threshold or --validation"):
        evaluate("baseline", pairs, "--model", "intfloat/e5-small-v2")
