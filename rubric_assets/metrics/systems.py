"""One leaderboard of the systems that made the candidates, on each paper's current rubric."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, combinations, product
from statistics import fmean

from rubric_assets.measures.scores import ROUNDING_NOISE
from rubric_assets.metrics.intervals import ALPHA, mean_interval
from rubric_assets.metrics.options import MetricOptions
from rubric_assets.metrics.series import Series, ranked_score
from rubric_assets.metrics.significance import fewest_papers, holm, permutation_p
from rubric_assets.warehouse.tables.inputs import CandidateRow
from rubric_assets.warehouse.tables.judged import ScoreRow
from rubric_assets.warehouse.tables.ranked import SystemPlaceRow, SystemScoreRow
from rubric_assets.warehouse.tables.row import Row
from rubric_assets.warehouse.tables.written import RubricRow

_PREFERRED = ("reference", "reviewed", "imported", "generated", "floor")


def system_rows(
    rubrics: Sequence[RubricRow],
    candidates: Sequence[CandidateRow],
    scores: Sequence[ScoreRow],
    options: MetricOptions,
) -> list[Row]:
    entries = list(_entries(current_rubrics(rubrics), candidates, scores, options))
    by_system: dict[str, list[SystemScoreRow]] = defaultdict(list)
    for entry in entries:
        by_system[entry.system].append(entry)
    return [*entries, *_places(by_system, options)]


def current_rubrics(rubrics: Sequence[RubricRow]) -> dict[str, list[str]]:
    """Each paper's ids of the most preferred origin. A rubric gives way to one made from it."""
    usable = [r for r in rubrics if r.origin in _PREFERRED and r.excluded_reason is None]
    floors = {r.rubric_id for r in usable if r.origin == "floor"}
    floors |= {r.rubric_id for r in usable if r.origin == "generated" and r.parent_id in floors}
    # The floor, even refined, must not stand in for a rubric that a writer failed to write.
    usable = [r for r in usable if r.rubric_id not in floors] or usable
    references = {r.rubric_id for r in usable if r.origin == "reference"}
    replaced = {r.parent_id for r in usable}
    tiers: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in usable:
        if row.rubric_id not in replaced:
            tier = 0 if row.parent_id in references else _PREFERRED.index(row.origin)
            tiers[row.paper][tier].append(row.rubric_id)
    return {paper: sorted(found[min(found)]) for paper, found in sorted(tiers.items())}


def _entries(
    current: Mapping[str, list[str]],
    candidates: Sequence[CandidateRow],
    scores: Sequence[ScoreRow],
    options: MetricOptions,
) -> Iterator[SystemScoreRow]:
    scored = {(row.rubric_id, row.candidate): row for row in scores if not row.synthetic}
    submitted: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in candidates:
        if not row.synthetic and row.paper in current:
            submitted[row.system][row.paper].append(row.candidate)
    missing = 0.0 if options.missing_submission == "zero" else None
    for system in sorted(submitted):
        for paper, rubric_ids in current.items():
            if paper not in submitted[system]:
                yield SystemScoreRow(system=system, paper=paper, score=missing)
                continue
            for candidate, rubric_id in product(sorted(submitted[system][paper]), rubric_ids):
                found = scored.get((rubric_id, candidate))
                yield SystemScoreRow(
                    system=system,
                    paper=paper,
                    rubric_id=rubric_id,
                    candidate=candidate,
                    score=ranked_score(found, options.min_judged) if found else None,
                    judged_share=found.judged_share if found else 0.0,
                )


def _places(
    by_system: Mapping[str, list[SystemScoreRow]], options: MetricOptions
) -> Iterator[SystemPlaceRow]:
    series = {system: Series() for system in by_system}
    for entry in chain(*by_system.values()):
        if entry.score is not None:
            series[entry.system].repeats.setdefault(entry.paper, []).append(entry.score)
    submitted = {s: {e.paper for e in entries if e.candidate} for s, entries in by_system.items()}
    judged = {s: papers & series[s].by_paper.keys() for s, papers in submitted.items()}
    means = {
        system: fmean(series[system].by_paper.values())
        for system, papers in judged.items()
        if papers and len(papers) >= options.min_judged * len(submitted[system])
    }
    beaten = _beaten({system: series[system] for system in means})
    for system in sorted(by_system, key=lambda name: -means.get(name, -1)):
        entries, values, mean = by_system[system], series[system].by_paper, means.get(system)
        interval = None if mean is None else mean_interval(values.values(), (0, 1))
        ahead = sum(other > (mean or 0) + ROUNDING_NOISE for other in means.values())
        clearly_ahead = sum(system in others for others in beaten.values())
        yield SystemPlaceRow(
            system=system,
            place=None if mean is None else 1 + ahead,
            best_place=None if mean is None else 1 + clearly_ahead,
            worst_place=None if mean is None else len(means) - len(beaten[system]),
            ahead_of=beaten[system] if system in means else [],
            score=mean,
            low=interval and interval[0],
            high=interval and interval[1],
            n_papers=len(values),
            n_missing=sum(entry.candidate is None for entry in entries),
            n_unjudged=len(submitted[system] - judged[system]),
            judged_share=fmean(e.judged_share for e in entries if e.judged_share is not None),
        )


def _beaten(series: Mapping[str, Series]) -> dict[str, list[str]]:
    """For each system, those that it leads beyond noise."""
    beaten: dict[str, list[str]] = {system: [] for system in series}
    pairs = list(combinations(series, 2))
    most = max((sum(map(bool, each.by_paper.values())) for each in series.values()), default=0)
    # Candidates that each name a system of their own make very many pairs, and none can win.
    if not pairs or 2 * most < fewest_papers(ALPHA / len(pairs)):
        return beaten
    gaps = {(a, b): list(series[a].minus(series[b]).values()) for a, b in pairs}
    gaps = {pair: values for pair, values in gaps.items() if values}
    for (a, b), p in zip(gaps, holm([permutation_p(gap) for gap in gaps.values()]), strict=True):
        if p <= ALPHA:
            winner, loser = (a, b) if sum(gaps[a, b]) > 0 else (b, a)
            beaten[winner].append(loser)
    return beaten
