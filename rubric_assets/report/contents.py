"""What the report holds, in order. A part with nothing to show is left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from rubric_assets.report import audit_tables as audit
from rubric_assets.report import categories, figures, judges, systems
from rubric_assets.report import study_tables as study
from rubric_assets.report.charts import Chart, draw
from rubric_assets.report.results import Results
from rubric_assets.report.table import Table


@dataclass(frozen=True)
class Section:
    title: str
    parts: list[Table | Chart]

    @property
    def address(self) -> str:
        return self.title.lower().replace(" ", "-")


def find_sections(results: Results, first: str, suffixes: Sequence[str]) -> list[Section]:
    """`suffixes` are the formats of the charts."""
    chart = partial(draw, results=results, suffixes=suffixes)
    outline: dict[str, list[Table | Chart | None]] = {
        "Results": [study.main(results), chart(figures.ranking)],
        "Agreement": [
            study.agreement(results),
            chart(figures.score_scatter),
            study.agreement(results, synthetic=True),
            study.matching(results),
            chart(figures.thresholds),
            study.thresholds(results),
        ],
        "Differences": [study.comparisons(results), study.effects(results), study.repeats(results)],
        "Systems": [
            systems.leaderboard(results),
            chart(systems.system_leaderboard),
            systems.by_paper(results),
            systems.by_setting(results),
        ],
        "Kinds": [
            categories.own(results),
            categories.coverage(results),
            categories.gaps(results),
            chart(categories.category_gaps),
            categories.gaps_by_topic(results),
            chart(categories.category_mix),
            categories.mix(results),
            categories.importance(results),
        ],
        "Rubrics": [
            study.statistics(results),
            chart(figures.importance),
            study.importance(results),
            audit.lint(results),
        ],
        "Cost": [study.cost(results), chart(figures.quality_cost)],
        "Trust": [audit.trust(results), audit.unnoticed(results), audit.inapplicable(results)],
        "Judges": [
            judges.rankings(results),
            chart(judges.judge_ranking),
            judges.agreement(results),
            judges.costs(results),
        ],
        "The judge": [audit.judge_quality(results)],
        "Problems": [
            audit.failures(results),
            audit.partly_judged(results),
            audit.notices(results),
            audit.methods(results),
            audit.checks(results),
            audit.undefined(results),
        ],
    }
    sections = [
        Section(title, [part for part in parts if part and (isinstance(part, Chart) or part.rows)])
        for title, parts in outline.items()
    ]
    sections.sort(key=lambda section: section.title != first)
    return [section for section in sections if section.parts]
