import ast
import subprocess
import sys
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rubric_assets.corpus.paper import Paper, Section
from rubric_assets.corpus.repository import Repository
from rubric_assets.trust.variants.deriving import derive_variants
from rubric_assets.trust.variants.stated import StatedValues
from rubric_assets.trust.variants.writing import write_variants
from tests.support.specimen import PAPER, specimen, write_files

HARMFUL = {"remove_component", "hollow_function", "change_hyperparameter", "drop_experiment"}
HARMFUL |= {"flip_sign", "drop_term"}
HARMLESS = {"reformat", "rename_locals", "move_files", "strip_comments"}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return tmp_path_factory.mktemp("specimen")


@pytest.fixture(scope="module")
def variants(source):
    return derive_variants(specimen(source), PAPER, count=200)


def of_kind(variants, kind):
    return [variant for variant in variants.made if variant.kind == kind]


def changed(files, kind, text="", **options):
    """The files of each variant of a kind."""
    repository = Repository("r", files)
    paper = Paper("p", "P", (Section("Method", text),)) if text else None
    made = derive_variants(repository, paper, count=200, **options)
    return [variant.of(repository).files for variant in of_kind(made, kind)]


def output(folder, script="run_experiment*.py"):
    paths = [path.name for path in folder.glob(script)]
    ran = subprocess.run(
        [sys.executable, "-BS", *paths[:1]], cwd=folder, capture_output=True, input=b""
    )
    return ran.returncode, ran.stdout


def test_every_kind_is_made_or_reported(variants):
    kinds = {variant.kind for variant in variants.made}
    assert kinds == HARMFUL | HARMLESS | {"remove_results", "readme_only", "ladder"}
    assert set(variants.inapplicable) == {"swap_order", "drop_mask"}


def test_harmless_changes_keep_the_behaviour_and_harmful_ones_do_not(source, variants, tmp_path):
    write_variants(source, variants, tmp_path, {})
    expected = output(source)
    assert expected[0] == 0 and len(expected[1].split()) == 2
    for variant in variants.made:
        elsewhere = {edit.path for edit in variant.edits} <= {"velocity.ipynb", "legacy.py"}
        assert variant.of(variants.original).digest != variants.original.digest
        if variant.kind in HARMLESS:
            assert output(tmp_path / variant.name) == expected, variant.description
        elif variant.kind in HARMFUL and not elsewhere:
            assert output(tmp_path / variant.name) != expected, variant.description


def test_vendored_and_dead_code_is_left_alone(variants):
    for variant in variants.made:
        if variant.kind != "readme_only":
            assert not any(edit.path.startswith("third_party") for edit in variant.edits)
            assert "with_damped_velocity" not in variant.description
            assert "unread" not in variant.description


def test_every_copy_of_a_function_is_hollowed_and_keeps_its_docstring(variants):
    (variant,) = [v for v in of_kind(variants, "hollow_function") if "clip_" in v.description]
    files = variant.of(variants.original).files
    hollow = (
        'def clip_gradient(gradient, limit=2.0):\n    """Keep the gradient within ±limit."""\n'
        "    pass\n"
    )
    assert files["descent/clipping.py"] == hollow
    assert files["descent/baselines.py"].startswith(hollow + "\n\ndef plain_baseline")
    assert {(e.start_line, e.end_line) for e in variant.edits} == {(3, 5)}


def test_only_stated_values_change_and_everywhere(variants):
    assert {v.description for v in of_kind(variants, "change_hyperparameter")} == {
        "Changed lr from 0.05 to 0.5 in config.json, velocity.ipynb",
        "Changed steps from 40 to 10 in config.json",
        "Changed momentum from 0.8 to 0.08 in descent/damped.py",
    }


def test_results_go_and_inputs_stay(variants):
    repository = of_kind(variants, "remove_results")[0].of(variants.original)
    assert set(variants.original.files) - set(repository.files) == {"results/loss.csv"}
    assert not repository.skipped
    assert "0.001" not in repository.files["README.md"]
    assert "Version 1.0" in repository.files["README.md"]
    assert "velocity 0.2" not in repository.files["velocity.ipynb"]


def test_the_readme_claims_the_papers_work(variants):
    repository = of_kind(variants, "readme_only")[0].of(variants.original)
    assert list(repository.files) == ["README.md"] and not repository.skipped
    assert "Damped descent keeps a velocity" in repository.files["README.md"]
    assert "`DampedDescent` is implemented" in repository.files["README.md"]


@settings(max_examples=8)
@given(seed=st.integers(0, 10**6), rungs=st.integers(2, 20))
def test_python_parses_and_each_rung_adds_to_the_last(variants, seed, rungs):
    original = variants.original
    made = derive_variants(original, PAPER, seed=seed, rungs=rungs)
    assert sum(variant.rung is None for variant in made.made) == 20
    for variant in made.made:
        for path, text in variant.of(original).files.items():
            if path.endswith(".py") and text != original.files["legacy.py"]:
                ast.parse(text)
    ladder = of_kind(made, "ladder")
    assert 2 <= len(ladder) <= rungs
    for above, below in pairwise(ladder):
        assert below.changes[: len(above.changes)] == above.changes
        assert below.of(original).digest != above.of(original).digest


def test_the_seed_chooses_the_targets(variants):
    def first(seed):
        return derive_variants(variants.original, PAPER, seed=seed).made[0].description

    assert len({first(seed) for seed in range(8)}) > 1


TRICKY = '''\
import functools

total = 100
row = [1, 2]


def tricky(items, *, scale=total):
    é = "é"; width = 4
    total = 0
    shown = 3
    square = lambda value: value * value + width
    value = sum(row for row in row)
    def bump():
        nonlocal total
        total += len(é)
    def inner():
        width = 9
        return width
    try:
        import math as found
        raise KeyError(found.e)
    except KeyError as caught:
        message = str(caught)
    class Box:
        size = width
    keyword = dict(keyword=2)
    if (longest := max(items)) > 1:
        bump()  # not a '#' in a string
    text = """a
    # kept
      b"""
    spread = [width,
   # odd comment
              'it\\'s', "#"]
    return total, square(value), inner(), message, Box.size, f"{shown=}", keyword, longest, \\
        text, spread, scale


def reflective():
    hidden = 1
    return sorted(locals())


print(tricky([1, 5]), reflective())
'''


@pytest.mark.parametrize("kind", ["rename_locals", "reformat", "strip_comments"])
def test_tricky_scopes_and_strings_survive(kind, capsys):
    exec(TRICKY, {})
    expected = capsys.readouterr().out
    results = changed({"main.py": TRICKY}, kind)
    assert results
    for files in results:
        assert files["main.py"] != TRICKY
        exec(files["main.py"], {})
        assert capsys.readouterr().out == expected


def test_a_file_that_knows_its_place_is_not_moved(tmp_path):
    files = {
        "main.py": "import place, plain\nprint(place.here(), plain.two())\n",
        "place.py": "def here():\n    return __file__.count('/')\n",
        "plain.py": "def two():\n    return 2\n",
        "run.sh": "python main.py\n",
    }
    moved = changed(files, "move_files")
    assert {path for f in moved for path in f} - set(files) == {
        "plain/__init__.py",
        "main_script.py",
    }
    assert {f["run.sh"] for f in moved if "main.py" not in f} == {"python main_script.py\n"}
    assert output(write_files(tmp_path, moved[0]), "main*.py")[0] == 0


def test_a_default_that_every_caller_overrides_is_not_a_target():
    code = "def fit(x, lr=0.3, momentum=0.9):\n    return x * lr * momentum\nprint(fit(1, 0.7))\n"
    (files,) = changed({"main.py": code}, "change_hyperparameter", "lr = 0.3 and momentum 0.9")
    assert "lr=0.3, momentum=0.09" in files["main.py"]


def test_options_and_command_lines_change_together():
    files = {
        "train.py": "p.add_argument('-b', '--batch-size', default=64)\nprint(a.batch_size)\n",
        "run.sh": "# --batch-size 64\npython train.py --batch-size 64 --other 64\n",
    }
    (after,) = changed(files, "change_hyperparameter", "The batch size is 64; batch size 16 fails.")
    assert "default=256" in after["train.py"]
    assert after["run.sh"] == "# --batch-size 64\npython train.py --batch-size 256 --other 64\n"


def test_another_language_gets_what_is_safe_and_the_rest_is_reported():
    files = {"sampler.R": "# Gibbs\nalpha <- 0.25\ndraw <- function() alpha\n", "run.R": "draw()\n"}
    text = "Our sampler uses α = 0.25."
    assert changed(files, "remove_component", text) == [{"run.R": files["run.R"]}]
    assert "alpha <- 0.025\n" in changed(files, "change_hyperparameter", text)[0]["sampler.R"]
    assert changed(files, "strip_comments", text)[0]["sampler.R"].startswith("alpha")
    assert set(derive_variants(Repository("r", files), None).inapplicable) == {
        *("hollow_function", "remove_results", "reformat", "rename_locals"),
        *("flip_sign", "swap_order", "drop_term", "drop_mask"),
    }


def test_a_folder_with_its_own_licence_is_borrowed():
    files = {
        "main.py": "from lib.fit import fit\ndef kernel():\n    return fit()\nprint(kernel())\n",
        "lib/fit.py": "def fit():\n    return 1\n",
        "lib/LICENSE": "MIT",
    }
    (after,) = changed(files, "hollow_function", "We fit a kernel.")
    assert after["lib/fit.py"] == files["lib/fit.py"]


@pytest.mark.parametrize(
    ("text", "name", "values"),
    [
        (r"a learning rate of $3 \times 10^{-4}$", "lr", {3e-4}),
        ("Learning Rate & 1e-6 \\\\", "actor_lr", {1e-6}),
        ("| Batch size | 1,024 |", "batchSize", {1024}),
        ("for 200 training epochs", "num_epochs", {200}),
        ("we take 10k steps", "max_steps", {10_000}),
        (r"with $\gamma=0.99$.", "gamma", {0.99}),
        ("the batch size in Table 3 is large", "batch_size", set()),
        ("we set K = 8, and ask 9", "k", {8}),
        ("dropout gains 5%", "dropout", set()),
    ],
)
def test_stated_values(text, name, values):
    assert StatedValues(text).of(name) == values
