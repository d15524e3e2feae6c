"""Variants and trials as rows of the warehouse."""

from collections.abc import Iterator, Mapping

from rubric_assets.trust.figures import trust_figures
from rubric_assets.trust.trial import Trial
from rubric_assets.trust.variants.deriving import Variants
from rubric_assets.warehouse.tables import Row
from rubric_assets.warehouse.tables.mutated import (
    InapplicableKindRow,
    TrustFigureRow,
    VariantEditRow,
    VariantRow,
    VariantScoreRow,
)


def variant_rows(paper: str, candidate: str, variants: Variants) -> Iterator[Row]:
    for variant in variants.made:
        yield VariantRow(
            paper=paper,
            variant=variant.name,
            candidate=candidate,
            role=variant.role,
            kind=variant.kind,
            rung=variant.rung,
            description=variant.description,
            content_hash=variant.of(variants.original).digest,
        )
        for kind, change in variant.changes:
            for edit in change.edits:
                yield VariantEditRow(paper=paper, variant=variant.name, kind=kind, **edit.place)
    for kind, reason in variants.inapplicable.items():
        yield InapplicableKindRow(paper=paper, kind=kind, reason=reason)


def trial_rows(
    paper: str, rubric_id: str, judge: str, trial: Trial, call_ids: Mapping[str, list[str]]
) -> Iterator[Row]:
    for variant, judgments in trial.variants:
        yield VariantScoreRow(
            paper=paper,
            rubric_id=rubric_id,
            variant=variant.name,
            **vars(trial.compare(judgments)),
            n_not_asked=trial.n_not_asked.get(variant.name, 0),
            call_ids=call_ids[variant.name],
        )
    for name, figure in trust_figures(trial).items():
        low, high = figure.interval or (None, None)
        yield TrustFigureRow(
            paper=paper,
            rubric_id=rubric_id,
            judge=judge,
            figure=name,
            value=figure.value,
            low=low,
            high=high,
            n=figure.n,
            undefined_reason=figure.undefined_reason,
        )
