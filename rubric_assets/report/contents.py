"""What the report holds, in order. A part with nothing to show is left out."""

from dataclasses import dataclass

from rubric_assets.report import audit_tables as audit
from rubric_assets.report import figures
from rubric_assets.report import study_tables as study
from rubric_assets.report.figures import Chart, draw
from rubric_assets.report.results import Results
from rubric_assets.report.table import Table


@dataclass(frozen=True)
class Section:
    title: str
    parts: list[Table | Chart]


def find_sections(results: Results) -> list[Section]:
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
        "Cost": [study.cost(results), draw(figures.quality_cost, results)],
        "Rubrics": [
            study.statistics(results),
            draw(figures.importance, results),
            study.importance(results),
            draw(figures.category_mix, results),
            study.categories(results),
            audit.lint(results),
        ],
        "Trust": [audit.trust(results), audit.unnoticed(results), audit.inapplicable(results)],
        "The judge": [audit.judge_quality(results)],
        "Systems": [study.systems(results)],
        "Problems": [audit.failures(results), audit.checks(results), audit.undefined(results)],
    }
    sections = [
        Section(title, [part for part in parts if part and (isinstance(part, Chart) or part.rows)])
        for title, parts in outline.items()
    ]
    return [section for section in sections if section.parts]
