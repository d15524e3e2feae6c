"""The answer in words: which setting or system is best, and whether that is beyond noise."""

from dataclasses import dataclass

from rubric_assets.measures import METRICS
from rubric_assets.measures.scores import CORRELATIONS
from rubric_assets.metrics.intervals import ALPHA
from rubric_assets.metrics.significance import fewest_papers
from rubric_assets.report import judges, notes, systems
from rubric_assets.report.results import LATEST_RUBRICS, Record, Results, arm_name
from rubric_assets.report.table import number

_YARDSTICKS = {
    "floor": "the floor",
    "imported": "the imported checklist",
    "baseline": "the baseline",
}


@dataclass(frozen=True)
class Answer:
    headline: str
    sentences: list[str]
    section: str
    """The part of the report that bears it out, which comes first."""


def find_answer(results: Results) -> Answer:
    """Of settings, where one that a model wrote was compared; otherwise of what is known."""
    measured = [row for row in results.leaderboard if row[results.metric] is not None]
    placed = [row for row in systems.places(results) if row["place"]]
    if placed and all(row["origin"] in ("floor", "reviewed") for row in measured):
        return _on_systems(results, placed)
    return _on_settings(results, measured) if measured else _on_rubrics(results)


def _on_systems(results: Results, placed: list[Record]) -> Answer:
    best, *rivals = placed
    name, score = best["system"], number(best["score"], ".3f")
    if not rivals:
        headline = f"{name} scores {score}."
    elif rivals[0]["place"] == 1:
        headline = f"No system is best: {name} and {rivals[0]['system']} tie at {score}."
    elif best["worst_place"] == 1:
        headline = f"{name} is the best system, and its lead is beyond noise."
    else:
        headline = f"{name} has the highest score, but its lead is within noise."
    sentences = [
        f"{row['system']} scores {_estimate(row, 'score', row['n_papers'], '.3f')}"
        + (f"; its missing verdicts allow {row['possible']}." if row["possible"] else ".")
        for row in placed[:2]
    ]
    return Answer(headline, [*sentences, _why_unranked(results)], "Systems")


def _on_rubrics(results: Results) -> Answer:
    (made,) = results.rows(
        f"""SELECT count(*) AS n, count(DISTINCT paper) AS papers, avg(n_criteria) AS size
        FROM {LATEST_RUBRICS} WHERE n_criteria > 0"""
    )
    if not made["n"]:
        return Answer("No setting can be ranked.", ["The experiment has no rubric."], "Problems")
    headline = (
        f"{notes.count(made['n'], 'rubric')} for {notes.count(made['papers'], 'paper')}, "
        f"with {made['size']:,.0f} criteria on average."
    )
    return Answer(headline, [_why_unranked(results)], "Rubrics")


def _yardstick(row: Record) -> str:
    """What a row is called that is measured, but is no way of writing a rubric."""
    if row["setting"] == "reference-reviewed":
        return "the reviewed reference"
    return _YARDSTICKS.get(row["origin"], "")


def _on_settings(results: Results, measured: list[Record]) -> Answer:
    metric = results.metric
    contenders = [row for row in measured if not _yardstick(row)] or measured
    best, *rivals = sorted(contenders, key=lambda row: -row[metric])
    tests = _Tests(results, best)
    sentences = [_level(results, best)]
    if rivals:
        sentences += [tests.describe(rivals[0], "the runner-up"), tests.prospects(rivals[0])]
    beaten = [row for row in rivals if tests.beats(row)]
    if beaten and len(rivals) > 1:
        sentences.append(f"It is ahead of {len(beaten)} of {len(rivals)} others beyond noise.")
    yardsticks = [row for row in measured if row not in contenders]
    sentences += [tests.describe(row, _yardstick(row)) for row in yardsticks]
    if unranked := [arm_name(row) for row in results.leaderboard if row not in measured]:
        sentences.append(f"Not ranked, for want of a defined value: {', '.join(unranked)}.")
    sentences.append(judges.dependence(results))

    name, title = arm_name(best), METRICS[metric].title + " correlation" * (metric in CORRELATIONS)
    above = [r for r in yardsticks if r["origin"] != "reviewed" and r[metric] >= best[metric]]
    if any(row["origin"] == "floor" for row in above):
        headline = f"No setting beats the floor, which uses no model, on {title}."
    elif above:
        top = max(above, key=lambda row: row[metric])
        headline = f"No setting beats {_yardstick(top)} ({arm_name(top)}) on {title}."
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
    return Answer(headline, [text for text in sentences if text], "Results")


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
        papers = f"On the {notes.count(test['n_papers'], 'paper')} that both have"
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
    metric, name = METRICS[results.metric], arm_name(best)
    value = _estimate(best, metric.name, best[f"{metric.name}_papers"])
    if metric.basis != "scores":
        found = (
            f"As a model reads them, rubrics of {name} would notice a breach of {value} of the "
            "reference's weight. No"
            if metric.basis == "reading"
            else f"Criteria of {name} match the reference's at a {metric.title} of {value}. "
            "This compares wording only, as no"
        )
        return (
            f"{found} "
            "correlation of scores is defined: that takes three candidates of a paper whose "
            "scores differ, judged with the reference too."
        )
    sentence = f"Scores under {name} correlate with the reference's at {value}."
    if best["mae"] is not None:
        sentence += (
            f" They are off by {number(best['mae'])} on average, with a bias of "
            f"{number(best['bias'], '+z.2f')}."
        )
    if best["covered"] is not None:
        sentence += f" Its rubrics cover {number(best['covered'])} of the reference's weight."
    if (judged := best["judged_share"]) is not None and judged < 1:
        sentence += f" Only {number(judged, '.0%')} of the weight behind this was judged."
    return sentence


def _estimate(row: Record, key: str, n_papers: int, spec: str = "z.2f") -> str:
    low, high = row[f"{key}_low"], row[f"{key}_high"]
    interval = (
        "no interval"
        if low is None
        else f"95% interval {number(low, spec)} to {number(high, spec)}"
    )
    return f"{number(row[key], spec)} ({interval}; {notes.count(n_papers, 'paper')})"


def _why_unranked(results: Results) -> str:
    if not results.of("rubrics", "AND origin = 'reference' LIMIT 1"):
        return (
            "No paper has a reference rubric, so the rubrics themselves are not rated against one."
        )
    if results.measured or not results.leaderboard:
        return ""
    return "No rubric that counts towards the means could be compared with its reference."
