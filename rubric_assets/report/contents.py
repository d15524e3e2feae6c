"""What the report holds, in order. A part with nothing to show is left out."""

from dataclasses import dataclass

from rubric_assets.report import audit_tables as audit
from rubric_assets.report import categories, figures, systems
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


def find_sections(results: Results, first: str) -> list[Section]:
    outline: dict[str, list[Table | Chart | None]] = {
        "Results": [study.main(results), draw(figures.ranking, results)],
        "Agreement": [
            study.agreement(results),
            draw(figures.score_scatter, results),
            study.agreement(results, synthetic=True),
            study.matching(results),
            draw(figures.thresholds, results),
            study.thresholds(results),
        ],
        "Differences": [study.comparisons(results), study.effects(results), study.repeats(results)],
        "Systems": [
            systems.leaderboard(results),
            draw(systems.system_leaderboard, results),
            systems.by_paper(results),
            systems.by_setting(results),
        ],
        "Kinds": [
            categories.gaps(results),
            draw(categories.category_gaps, results),
            categories.gaps_by_topic(results),
            draw(categories.category_mix, results),
            categories.mix(results),
            categories.importance(results),
        ],
        "Rubrics": [
            study.statistics(results),
            draw(figures.importance, results),
            study.importance(results),
            audit.lint(results),
        ],
        "Cost": [study.cost(results), draw(figures.quality_cost, results)],
        "Trust": [audit.trust(results), audit.unnoticed(results), audit.inapplicable(results)],
        "The judge": [audit.judge_quality(results)],
        "Problems": [
            audit.failures(results),
            audit.partly_judged(results),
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
