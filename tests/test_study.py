import csv
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import unslant
from unslant import InputError

STUDY = """
title = "Trial"
seeds = [0, 1]

[parameters]
table = "in.vec"
bios = "absent.jsonl"

[embeddings]
slanted = "{table}"

[methods]
project = { k = [1, 2] }
gaussian = { sigma = 0.5 }

[tasks]
audit = { bias = "gender" }
similarity = { test = "pairs.txt" }
"""
PAIRS = "he she 1\nhe man 9\nshe woman 8\nman woman 2\nnurse she 5\n"
STUDIES = Path(__file__).parents[1] / "studies"


@pytest.fixture
def trial(here, file):
    file(PAIRS, "pairs.txt")
    return file(STUDY, "study.toml")


def figures(study):
    return [(cell.method, cell.task, cell.seed, cell.figures) for cell in study.cells]


def test_a_study_gives_what_the_library_gives_and_writes_every_table(cli, trial, slanted):
    result = cli("study", trial, "-o", "out", "--json").json
    assert [cell["status"] for cell in result["cells"]] == ["done"] * 16
    fair = unslant.debias.project(slanted, k=2)(slanted)
    expected = unslant.audit(fair, bias="gender", seed=1).biases["gender"].inbias.value
    with Path("out/results.csv").open(encoding="utf-8", newline="") as text:
        values = {(row["method"], row["seed"], row["metric"]): row["value"] for row in csv.DictReader(text)}
    assert (
        float(values["project k=2", "1", "gender.inbias"]) == expected < float(values["original", "1", "gender.inbias"])
    )
    assert json.loads(Path("out/results.json").read_text()) == result
    assert all("project k=2" in Path("out", name).read_text() for name in ["tables.md", "tables.tex", "report.html"])


def test_only_what_changed_is_run_again(trial, file):
    def computed():
        return unslant.study(trial, output="out").computed

    assert (computed(), computed()) == (16, 0)
    Path("in.vec").rename("moved.vec")  # The content counts, and the name does not.
    file(STUDY.replace("in.vec", "moved.vec").replace("[1, 2]", "[1, 3]"), "study.toml")
    assert computed() == 4
    file(PAIRS + "nurse he 4\n", "pairs.txt")
    assert computed() == 8


def test_a_change_to_the_words_beside_an_array_is_a_change(trial, file, slanted):
    np.save("in.npy", slanted.vectors)
    file('embeddings.a = "in.npy"\ntasks.similarity.test = "pairs.txt"', "study.toml")
    scores = set()
    for words in (slanted.words, slanted.words[::-1]):
        file("\n".join(words), "words.txt")
        scores.add(unslant.study(trial, output="out").cells[0].figures["en"]["score"])
    assert len(scores) == 2


def test_copies_of_one_score_are_not_significant(trial, file):
    file(STUDY.replace("[0, 1]", "[0, 1, 2, 3, 4]").replace('audit = { bias = "gender" }', ""), "study.toml")
    original, projected, *_ = (row.entries[0] for row in unslant.study(trial, output="out").tables[0].rows)
    assert (original.value != projected.value, projected.p_value, projected.mark) == (True, None, "")


def test_a_study_that_is_killed_halfway_finishes_with_the_same_table(trial, file):
    file(STUDY.replace("[0, 1]", "[0, 1, 2, 3, 4, 5]"), "study.toml")
    process = subprocess.Popen([sys.executable, "-m", "unslant", "study", trial, "-o", "out"])
    while len(list(Path("out/cache").glob("*.json"))) < 10 and process.poll() is None:
        time.sleep(0.005)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    assert not Path("out/results.csv").exists()
    assert 0 < unslant.study(trial, output="out").computed < 48
    unslant.study(trial, output="whole")
    assert Path("out/results.csv").read_bytes() == Path("whole/results.csv").read_bytes()


def test_a_failing_cell_does_not_stop_the_rest_and_absent_data_is_not_run(cli, trial, file):
    file(STUDY.replace("[1, 2]", "[1, 99]") + 'bios = { train = "{bios}" }\n', "study.toml")
    outcome = cli("study", trial, "-o", "out")
    assert outcome.code == 1
    assert "24 cells: 12 done, 8 not run, 4 failed." in outcome.out
    assert "k=99" in outcome.out
    assert "there is no absent.jsonl (parameter bios)" in outcome.out


def test_training_and_alignment_are_part_of_a_study(trial, file, slanted):
    file("\n".join(f"{word} {word}" for word in slanted.words[:200]), "dictionary.txt")
    file("he is a man and she is a woman and a nurse\n" * 300, "corpus.txt")
    unslant.save(unslant.Embedding(slanted.words, slanted.vectors[:, ::-1]), "turned.vec")
    file('language = "xx"\n[bias.gender]\ngroups = ["m", "f"]\nfit = [["he", "she"]]\nneutral = ["nurse"]', "xx.toml")
    file(
        """
        tasks.similarity.test = "pairs.txt"
        methods.project = { k = 1, subspace = "en" }
        lexicons.few.bias.gender = { groups = ["m", "f"], fit = [["he", "she"]] }
        [embeddings]
        own = { corpus = "corpus.txt", dim = 8, epochs = 1, threads = 1 }
        en = "in.vec"
        xx = { source = "turned.vec", lang = "xx", lexicon = "xx.toml" }
        both = { languages = { xx = "xx", en = "en" }, lexicon = "few", align.xx.dictionary = "dictionary.txt" }
        [[table]]
        embeddings = ["own", "both"]
        """,
        "study.toml",
    )
    cells = unslant.study(trial, output="out").cells
    assert {cell.status for cell in cells} == {"done"}
    scores = {(cell.method, *cell.figures): cell.figures[cell.languages[0]]["score"] for cell in cells[2:]}
    assert scores["project", "xx"] == pytest.approx(scores["project", "en"])  # Only so if xx was turned back.
    assert scores["project", "xx"] != pytest.approx(scores["original", "xx"])


def test_a_clear_loss_over_the_runs_is_marked(trial, file):
    gender = unslant.Lexicon.load("en").biases["gender"]
    lines = [f"{word},{side}" for pair in gender.fit + gender.test for word, side in zip(pair, "mf", strict=True)]
    file("\n".join(["text,label", *lines[:20] * 3]), "train.csv")
    file("\n".join(["text,label", *lines[20:]]), "test.csv")
    task = 'tasks.classify = { train = "train.csv", test = "test.csv", runs = 5, epochs = 8 }'
    file(f'embeddings.slanted = "in.vec"\nmethods.gaussian.sigma = 500\n{task}', "study.toml")
    original, noisy = (row.entries[0] for row in unslant.study(trial, output="out").tables[0].rows)
    assert (original.mark, noisy.mark) == ("", "*")
    assert noisy.p_value < 0.05
    assert f"{noisy.value:.3f}{{*}}" in Path("out/tables.tex").read_text()


def test_names_stay_text_in_a_spreadsheet_markdown_and_latex(trial, file):
    file('tasks.similarity.test = "pairs.txt"\nembeddings."=cmd|a_b\\\\x" = "in.vec"', "study.toml")
    unslant.study(trial, output="out")
    assert Path("out/results.csv").read_text().splitlines()[1].startswith("'=cmd|a_b\\x,")
    assert r"=cmd\|a\_b\\x" in Path("out/tables.md").read_text()
    assert r"=cmd\textbar{}a\_b\textbackslash{}x" in Path("out/tables.tex").read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[methods]", "[method]", "no key 'method'. Did you mean 'methods'"),
        ("project =", "projct =", "methods.projct.*Did you mean 'project'"),
        ("sigma", "sigam", "methods.gaussian.*Did you mean 'sigma'"),
        ("0.5", '"much"', "methods.gaussian.sigma.*is not a number"),
        ("sigma = 0.5", "", "epsilon"),
        ('"gender"', '"gendre"', "tasks.audit.bias.*gender"),
        ("pairs.txt", "piars.txt", "tasks.similarity.test: there is no file 'piars.txt'"),
        ("{table}", "{tabel}", "no parameter 'tabel'.*Did you mean 'table'"),
        ('"in.vec"', '"{table}x"', "in a circle"),
        ("[0, 1]", "[-1]", "seed"),
        ("[1, 2]", "0", "k must be 1 or more"),
        ('"absent.jsonl"', "2026-01-01", "parameters.bios.*Put it in quotes"),
        ("[methods]", "[methods]\noriginal.k = 1", "no key 'k'"),
        ('"pairs.txt" }', '"pairs.txt" }\n[[table]]\nlanguages = "eng"', "Did you mean 'en'"),
        ('title = "Trial"', "format_version = 2", "Upgrade"),
        ('title = "Trial"', 'format_version = "1"', "without quotes"),
        (
            '"pairs.txt" }',
            '"pairs.txt" }\n[[table]]\ncolumns.a = "audit.gender.inbais"',
            "Did you mean 'gender.inbias'",
        ),
    ],
)
def test_the_whole_file_is_checked_before_any_work(trial, file, old, new, message):
    file(STUDY.replace(old, new), "study.toml")
    with pytest.raises(InputError, match=message):
        unslant.study(trial, output="out")
    assert not Path("out").exists()


def test_a_study_may_be_saved_and_typed_in_other_ways(trial, file):
    clean = unslant.study(trial).cells
    typed = STUDY.replace("[methods]", "[Methods]").replace("sigma", "Sigma").replace('"in.vec"', "'.\\in.vec'")
    file(b"\xef\xbb\xbf" + typed.replace("\n", "\r\n").encode(), "study.toml")
    assert unslant.study(trial).cells == clean


def test_a_dry_run_lists_the_cells_and_takes_parameters(cli, trial):
    outcome = cli("study", trial, "--dry-run", "--set", "table=elsewhere.vec")
    assert "16 cells: 16 not run." in outcome.out
    assert outcome.out.count("project k=2") == 4
    assert "Did you mean 'table'" in cli("study", trial, "--dry-run", "--set", "tabel=x").err


@pytest.mark.filterwarnings("ignore::unslant.InputWarning")
@pytest.mark.parametrize("paper", ["bansal-2021", "liao-2023"])
def test_the_papers_studies_are_sound(cli, shared, paper):
    arguments = (
        "study",
        STUDIES / f"{paper}.toml",
        "--parameters",
        STUDIES / f"{paper}.small.toml",
        "--dry-run",
        "--json",
    )
    assert sum(cell["status"] == "to run" for cell in cli(*arguments).json["cells"]) > 80
