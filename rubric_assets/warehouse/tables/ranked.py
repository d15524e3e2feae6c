"""Tables that rank the systems which made the candidates."""

from dataclasses import dataclass
from typing import Annotated

from rubric_assets.warehouse.tables.row import PaperId, Row

_System = Annotated[str, "As in candidates."]


@dataclass(frozen=True, kw_only=True)
class SystemScoreRow(Row):
    """What one submission, or the lack of one, adds to system_leaderboard."""

    table = "system_scores"
    system: _System
    paper: PaperId
    rubric_id: Annotated[str | None, "The paper's current rubric; NULL with no submission."] = None
    candidate: Annotated[str | None, "The submission; NULL when it is missing."] = None
    score: Annotated[float | None, "As it counts. NULL is left out of the mean."]
    judged_share: Annotated[float | None, "As in scores; NULL with no submission."] = None


@dataclass(frozen=True, kw_only=True)
class SystemPlaceRow(Row):
    """One system over all papers, each on its current rubric: reviewed, where a review exists."""

    table = "system_leaderboard"
    system: _System
    place: Annotated[int | None, "1 for the highest score; NULL when too little was judged."]
    best_place: Annotated[int | None, "One more than the systems that lead it beyond noise."]
    worst_place: Annotated[int | None, "The last place, less the systems in ahead_of."]
    ahead_of: Annotated[list[str], "Those it leads beyond noise, by paired tests, Holm-corrected."]
    score: Annotated[float | None, "Mean within each paper, then over papers; NULL with no place."]
    low: Annotated[float | None, "Start of the 95% interval over papers; NULL without spread."]
    high: Annotated[float | None, "End of that interval."]
    n_papers: Annotated[int, "Papers behind the mean."]
    n_missing: Annotated[int, "Papers with no submission; see experiments.missing_submission."]
    n_unjudged: Annotated[int, "Papers left out, as too little of the submission was judged."]
    judged_share: Annotated[float, "Mean share of the weight judged, over its submissions."]
