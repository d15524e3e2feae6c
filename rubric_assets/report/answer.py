"""The answer in words: which setting is best, and whether that is beyond noise."""

from dataclasses import dataclass

from rubric_assets.metrics.intervals import ALPHA
from rubric_assets.metrics.significance import fewest_papers
from rubric_assets.report.results import Record, Results, arm_name
from rubric_assets.report.table import number

_TITLES = {"pearson": "Pearson correlation", "f1": "semantic F1"}
_YARDSTICKS = {
    "floor": "the floor",
    "imported": "the imported checklist",
    "baseline": "the baseline",
}


@dataclass(frozen=True)
class Answer:
    headline: str
    sentences: list[str]
    cautions: list[str]


def find_answer(results: Results) -> Answer:
    metric = results.metric
    measured = [row for row in results.leaderboard if row[metric] is not None]
    if not measured:
        return Answer("No setting can be ranked.", [_why_unranked(results)], _cautions(results))
    contenders = [row for row in measured if row["origin"] not in _YARDSTICKS] or measured
    best, *rivals = sorted(contenders, key=lambda row: -row[metric])
    tests = _Tests(results, best)
    sentences = [_level(results, best)]
    if rivals:
        sentences += [tests.describe(rivals[0], "the runner-up"), tests.prospects(rivals[0])]
    beaten = [row for row in rivals if tests.beats(row)]
    if beaten and len(rivals) > 1:
        sentences.append(f"It is ahead of {len(beaten)} of {len(rivals)} others beyond noise.")
    yardsticks = [row for row in measured if row not in contenders]
    sentences += [tests.describe(row, _YARDSTICKS[row["origin"]]) for row in yardsticks]
    if unranked := [arm_name(row) for row in results.leaderboard if row not in measured]:
        sentences.append(f"Not ranked, for want of a defined value: {', '.join(unranked)}.")

    name, title = arm_name(best), _TITLES[metric]
    above = [row for row in yardsticks if row["origin"] == "floor" and row[metric] >= best[metric]]
    if above:
        headline = f"No setting beats the floor, which uses no model, on {title}."
    elif not rivals:
        headline = f"{name} is the only setting measured: {title} {number(best[metric])}."
    elif len(beaten) == len(rivals):
        headline = f"{name} is the best setting on {title}, and its lead is beyond noise."
    elif number(best[metric], ".9f") == number(rivals[0][metric], ".9f"):
        headline = f"No setting is best: {name} and {arm_name(rivals[0])} tie on {title}."
    elif tests.beats(rivals[0]):
        headline = f"{name} has the highest {title}, but not every lead is beyond noise."
    else:
        headline = f"{name} has the highest {title}, but its lead is within noise."
    return Answer(headline, [text for text in sentences if text], _cautions(results))


class _Tests:
    """The paired tests of the best setting against the others."""

    def __init__(self, results: Results, best: Record) -> None:
        self._best = arm_name(best)
        rows = results.rows(
            "FROM comparisons WHERE experiment = $1 AND metric = $2", results.metric
        )
        self._family = len(rows)
        self._rows = {frozenset((arm_name(r, "_a"), arm_name(r, "_b"))): r for r in rows}

    def beats(self, other: Record) -> bool:
        test = self._against(other)
        return bool(test and test["significant"] and arm_name(test, "_a") == self._best)

    def describe(self, other: Record, role: str) -> str:
        whom = f"{role} ({arm_name(other)})"
        if not (test := self._against(other)):
            return f"It shares no paper with {whom}, so the two cannot be compared."
        papers = f"On the {_count(test['n_papers'], 'paper')} that both have"
        if abs(test["difference"]) < 0.0005:
            gap = f"is level with {whom}"
        else:
            verb = "leads" if arm_name(test, "_a") == self._best else "trails"
            gap = f"{verb} {whom} by {test['difference']:.3f}"
        verdict = "beyond noise" if test["significant"] else "within noise"
        p_value = "< 0.001" if test["p_adjusted"] < 0.001 else f"= {test['p_adjusted']:.3f}"
        return f"{papers}, it {gap}: {verdict} (corrected p {p_value})."

    def prospects(self, other: Record) -> str:
        test = self._against(other)
        if not test or test["significant"]:
            return ""
        if test["n_papers"] < (fewest := fewest_papers(ALPHA / self._family)):
            return (
                f"With so few papers no difference can be beyond noise: that takes {fewest} "
                "or more."
            )
        if test["papers_needed"] is None:
            return "No study of a feasible size would tell the two apart."
        return (
            f"If that difference is real, showing it takes about {test['papers_needed']:,} papers."
        )

    def _against(self, other: Record) -> Record | None:
        return self._rows.get(frozenset((self._best, arm_name(other))))


def _level(results: Results, best: Record) -> str:
    metric = results.metric
    low, high = best[f"{metric}_low"], best[f"{metric}_high"]
    interval = "no interval" if low is None else f"95% interval {number(low)} to {number(high)}"
    papers = _count(best["n_correlated" if metric == "pearson" else "n_matched"], "paper")
    value = f"{number(best[metric])} ({interval}; {papers})"
    if metric == "f1":
        return (
            f"Criteria of {arm_name(best)} match the reference's with a semantic F1 of {value}. "
            "This compares wording only, as no correlation of scores is defined: that takes three "
            "candidates of a paper whose scores differ."
        )
    return (
        f"Scores under {arm_name(best)} correlate with the reference's at {value}, "
        f"with a bias of {number(best['bias'], '+z.2f')}."
    )


def _why_unranked(results: Results) -> str:
    if not results.leaderboard:
        return "The experiment has no rubric to compare with a reference."
    if not results.of("rubrics", "AND origin = 'reference' LIMIT 1"):
        return "No paper has a reference rubric to compare with. All that needs none is below."
    return "No rubric that counts towards the means could be compared with its reference."


def _cautions(results: Results) -> list[str]:
    (counts,) = results.rows(
        """SELECT count(*) AS scores, count(*) FILTER (judged_share < 1) AS partial,
            (SELECT count(*) FROM failures WHERE experiment = $1) AS failures,
            (SELECT count(*) FROM check_results WHERE experiment = $1 AND blocking AND NOT passed)
                AS blocked
        FROM scores WHERE experiment = $1"""
    )
    undefined = sum(row["n_undefined"] or 0 for row in results.leaderboard)
    cautions = [
        f"Left out of the means: {row['paper']} ({row['excluded_reason']})."
        for row in results.rows(
            """SELECT DISTINCT paper, excluded_reason
            FROM rubrics ANTI JOIN counted_rubrics USING (experiment, paper, setting, model)
            WHERE experiment = $1 ORDER BY ALL"""
        )
    ]
    if counts["scores"] and results.experiment["weak_judge"]:
        cautions.insert(
            0,
            "The judge is embedding similarity, a weak baseline: it finds text like a criterion "
            "and cannot tell whether the code is right. Do not publish its scores as a model's.",
        )
    amounts = {
        "Undefined correlations, left out of the means": undefined,
        "Scores with criteria that got no verdict": counts["partial"],
        "Failed steps and blocking checks, which leave these results incomplete": counts["failures"]
        + counts["blocked"],
    }
    return cautions + [f"{what}: {amount:,}." for what, amount in amounts.items() if amount]


def _count(amount: int, noun: str) -> str:
    return f"{amount} {noun}{'' if amount == 1 else 's'}"
