from collections import Counter

import bm25s
import numpy as np

from benchmarks.evidence import cited_leaves
from benchmarks.graded_submissions import Submission
from rubric_assets.corpus.paper import Paper, Section
from rubric_assets.corpus.repository import Repository
from rubric_assets.judging.evidence.bm25 import WordIndex
from rubric_assets.judging.evidence.paper_parts import PaperSearch
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.evidence.search import Search, Searches
from tests.judging.samples import FILES, MOMENTUM, OPTIMISER, many_files, word
from tests.support.embedder import WordEmbedder
from tests.support.shared import DATA, needs_shared


def found(files, text, need="code", context=()):
    search = Search(Repository("r", files), WordEmbedder())
    return search.passages([Query(text, need, context)])[0]


def paths(passages):
    return list(dict.fromkeys(passage.path for passage in passages))


def test_word_scores_equal_bm25s():
    documents = [text.split() for text in ("a b b", "b c d e", "a", "e e e a c")]
    reference = bm25s.BM25(k1=1.2, b=0.5)
    reference.index(documents, show_progress=False)
    scores = WordIndex([Counter(d) for d in documents]).scores({"e": 1, "a": 1, "z": 1})
    assert np.allclose(scores, reference.get_scores(["a", "e"]))


def test_code_criteria_look_at_code_and_result_criteria_at_outputs():
    assert found(FILES, "momentum accuracy")[0].path == "optimiser.py"
    assert found(FILES, "momentum velocity accuracy", "result")[0].path == "results/accuracy.csv"


def test_ancestors_tell_equal_criteria_apart():
    files = {"hopper/train.py": "agent.train(1)", "walker/train.py": "agent.train(2)"}
    for name in ("hopper", "walker"):
        best = found(files, "The agent is trained", context=(f"On {name}",))[0]
        assert best.path == f"{name}/train.py"


def test_copies_and_vendored_code_do_not_crowd_out_the_rest():
    copies = {f"backup{n}/optimiser.py": OPTIMISER for n in range(15)}
    vendored = {f"third_party/o{n}.py": f"{OPTIMISER}x = {n}" for n in range(15)}
    shown = paths(found({**copies, **vendored, "train.py": "step(velocity, gradient)"}, MOMENTUM))
    assert sum(path in copies for path in shown) == 1
    assert "train.py" in shown[:3]


def test_a_hit_is_followed_to_its_definition_and_its_setting():
    files = {f"m{n}.py": f"momentum velocity gradient step {word(n)}" for n in range(14)}
    files["momentum.py"] = "def momentum_step(velocity, gradient):\n    return blend(cfg.mu)"
    files |= {"z/tools.py": "def blend(a):\n    return a / 2", "z/base.yaml": "mu: 0.9"}
    assert set(paths(found(files, MOMENTUM))[10:]) == {"z/tools.py", "z/base.yaml"}


def test_ten_files_come_within_the_budget_however_much_one_file_matches():
    big = "\n".join(OPTIMISER.replace("step", f"step{n}") for n in range(300))
    passages = found({"big.py": big, "line.py": "momentum " * 1300, **many_files(20)}, MOMENTUM)
    assert passages[0].path == "big.py"
    assert len(paths(passages)) >= 10
    assert sum(len(passage.text) for passage in passages) <= 12_000


def test_files_are_whole_where_they_fit():
    files = {"big.py": "\n".join(f"momentum_{n} = {n}" for n in range(2000)), **FILES}
    search = Search(Repository("r", files), WordEmbedder())
    (shown,) = search.files([Query(MOMENTUM, "code")], 5000)
    assert set(paths(shown)) == set(files)
    assert OPTIMISER.strip() in [passage.text for passage in shown]
    assert 4000 < sum(len(passage.text) for passage in shown) <= 5000


def test_a_stored_index_gives_the_same_evidence_and_a_damaged_one_is_rebuilt(tmp_path):
    fresh = found(many_files(120), word(7))
    (stored,) = (tmp_path / "cache" / "indexes").iterdir()
    assert found(many_files(120), word(7)) == fresh
    stored.write_text("{")
    assert found(many_files(120), word(7)) == fresh


def test_an_index_is_shared_by_content():
    searches = Searches(WordEmbedder())
    assert searches.of(Repository("a", FILES)) is searches.of(Repository("b", dict(FILES)))


def test_the_paper_parts_are_those_that_the_criterion_names():
    sections = [Section(f"{n}. Topic", f"Momentum step {word(n)}. " * 25) for n in range(1, 9)]
    sections += [Section("B.2. Details", "We use 64 units."), Section("C", "Table 3: Scores.")]
    paper = Paper("p", "T", tuple(sections), addendum="The step may be smaller.")
    query = Query("The momentum step is as in Appendix B.2 and Table 3", "code")
    texts = {part.text for part in PaperSearch(paper).parts([query], 700)}
    assert {"We use 64 units.", "Table 3: Scores.", paper.addendum} <= texts


@needs_shared
def test_the_benchmark_counts_passed_code_leaves_that_name_a_file():
    grading = DATA / "paperbench/judge_eval/rice/0/grading/expected_result.json"
    repository = Repository("r", {"Refine_auto_drive/learner.py": ""})
    cited = cited_leaves(Submission("rice", grading, repository))
    assert [leaf.lines for leaf in cited[:2]] == [[154], [154]]
