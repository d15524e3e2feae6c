"""A model's verdicts beside people's, on the two graded submissions."""

from collections.abc import Sequence
from dataclasses import asdict

from benchmarks import answering
from benchmarks.graded_submissions import Submission, graded_submissions, locations_parser
from rubric_assets.cli.output import print_table
from rubric_assets.corpus.reading import read_paper
from rubric_assets.judging.concurrency import finish_all
from rubric_assets.judging.evaluation.agreement import agreement
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.llm.interface import Model
from rubric_assets.rubric.reading import read_with_verdicts
from rubric_assets.rubric.scoring import code_only, score

_CODE = "Code Development"


def _figures(name: str, rows: Sequence[dict[str, object]]) -> tuple[object, ...]:
    pairs = [
        (r["label"] == "pass", r["verdict"] == "pass") for r in rows if r["verdict"] != "error"
    ]
    f1, accuracy = (agreement(pairs)[metric] for metric in ("f1", "accuracy"))
    interval = f"{f1.value:.3f} ({f1.low:.2f} to {f1.high:.2f})"
    wrong = pairs.count((True, False)), pairs.count((False, True))
    return name, len(pairs), interval, accuracy.value, *wrong, len(rows) - len(pairs)


def main() -> None:
    parser = locations_parser(__doc__)
    answering.add_arguments(parser)
    parser.add_argument("--code-only", action="store_true")
    arguments = parser.parse_args()
    submissions = graded_submissions(arguments)
    graded = {each.name: read_with_verdicts(each.grading) for each in submissions}
    rubrics = {n: code_only(r) if arguments.code_only else r for n, (r, _) in graded.items()}

    async def judge(model: Model, submission: Submission) -> list[Judgment]:
        paper = read_paper(arguments.data / "paperbench" / "papers" / submission.paper)
        rubric = rubrics[submission.name]
        return await answering.judge_for(arguments, model).judge(
            rubric, submission.repository, paper
        )

    judged = answering.answered(
        arguments.exchange, lambda model: finish_all(judge(model, each) for each in submissions)
    )
    rows, scores = [], []
    for (name, rubric), judgments in zip(rubrics.items(), judged, strict=True):
        labels = graded[name][1]
        rows += [
            {"submission": name, "text": c.text, "category": c.category, "label": labels[c.id]}
            | asdict(judgment)
            for c, judgment in zip(rubric.criteria, judgments, strict=True)
        ]
        verdicts = {judgment.criterion_id: judgment.verdict for judgment in judgments}
        for kinds, part in {"all judged": rubric, _CODE: code_only(rubric)}.items():
            scores.append((name, kinds, score(part, labels).value, score(part, verdicts).value))
    answering.save(arguments.exchange / "verdicts.jsonl", rows)
    code = [row for row in rows if row["category"] == _CODE]
    parts = {f"{n}, code": [row for row in code if row["submission"] == n] for n in rubrics}
    parts |= {"both, code": code, "both, all judged": rows}
    print_table(
        ("criteria", "n", "macro F1", "accuracy", "false fails", "false passes", "errors"),
        [_figures(name, part) for name, part in parts.items()],
    )
    print_table(("submission", "criteria", "people's score", "the judge's"), scores)


if __name__ == "__main__":
    main()
