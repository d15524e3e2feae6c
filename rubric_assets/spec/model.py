"""The keys of a spec. Each section is declared by the package that reads it."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ModelWrapValidatorHandler, model_validator

from rubric_assets.generation.options import GenerateOptions
from rubric_assets.judging.options import EvaluationOptions, JudgeOptions
from rubric_assets.llm.config import ModelConfig, NamedModels
from rubric_assets.metrics.options import MetricOptions
from rubric_assets.options import LATEST_SPEC_VERSION, Options, SpecPath, defaults_of
from rubric_assets.rubric.model import Evidence
from rubric_assets.rubric.own_categories import PLANNING, OwnCategories, OwnCategory
from rubric_assets.trust.options import TrustOptions
from rubric_assets.warehouse.tables.judges import HEADLINE_JUDGE

NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"
NO_MODEL = "none"
"""The `model` of a rubric that no model wrote."""


class PaperOptions(Options):
    path: SpecPath
    """A folder with a folder or a file for each paper. A rubric beside a paper is its reference."""
    only: tuple[str, ...] | None = Field(default=None, min_length=1)
    """Study just these papers."""
    topics: dict[str, str] = Field(default_factory=dict)
    """Topics by paper, in place of those in the metadata or inferred."""


class CandidateOptions(Options):
    path: SpecPath
    """Holds <paper>/<candidate>/, or an archive or a document of that name."""


class ImportOptions(Options):
    path: SpecPath
    """Holds one rubric file for each paper, named <paper> with its format's extension."""


class CategoryOptions(Options):
    evidence: Evidence
    """What decides its criteria: the code, signs of a run, the results, or the prose."""
    description: str = ""
    """Tells writers which criteria belong in it."""


class WatchOptions(Options):
    settle_seconds: int = Field(default=20, ge=1)
    """Files count as fully copied once they have not changed for this long."""


class Spec(Options):
    """An experiment. Paths are relative to the spec file."""

    version: Literal[1, 2]
    """2 has today's defaults. 1 keeps those that it had, and so its stored replies."""
    name: str = Field(pattern=NAME_PATTERN)
    """The asset group, and the `experiment` column in SQL."""
    description: str = ""
    """Shown with the results."""
    papers: PaperOptions
    candidates: CandidateOptions | None = None
    imports: dict[str, ImportOptions] = Field(default_factory=dict)
    """Rubrics written elsewhere, such as a human checklist. Each name is a row of the results."""
    categories: dict[str, CategoryOptions] = Field(default_factory=dict)
    """Kinds of criteria of your own, by name. Writers use these in place of the built-in three."""
    models: NamedModels = Field(default_factory=dict)
    """Models, under names that the other sections use."""
    generate: GenerateOptions = Field(default_factory=GenerateOptions)
    judge: JudgeOptions = Field(default_factory=JudgeOptions)
    judges: dict[str, JudgeOptions] = Field(default_factory=dict)
    """Further judges, by name, of the same rubrics and candidates."""
    judge_eval: EvaluationOptions | None = None
    metrics: MetricOptions = Field(default_factory=MetricOptions)
    trust: TrustOptions | None = None
    budget_usd: float | None = Field(default=None, ge=0)
    """A hard stop on what the experiment spends, over all its runs."""
    watch: bool | WatchOptions | None = None
    """Run a paper when its files change. On by default only if no model is an endpoint."""
    schedule: str | None = None
    """A cron expression, in UTC. Setting it allows those runs to spend money."""

    @model_validator(mode="wrap")
    @classmethod
    def _under_its_version(cls, given: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        items = given.items() if isinstance(given, dict) else ()
        is_first = any(str(key).lower() == "version" and value == 1 for key, value in items)
        with defaults_of(1 if is_first else LATEST_SPEC_VERSION):
            return validate(given)

    @property
    def skill_model(self) -> str | None:
        """The model that distils the skill; None when no skill has to be distilled."""
        skill = self.generate.skill
        if not any(setting.skill for setting in self.generate.settings) or (skill and skill.file):
            return None
        return (skill and skill.model) or self.generate.models[0]

    @property
    def own_categories(self) -> OwnCategories:
        return tuple(
            OwnCategory(name, category.evidence, " ".join(category.description.split()))
            for name, category in self.categories.items()
        )

    @property
    def known_categories(self) -> OwnCategories:
        """Those that a file's labels may name, besides the built-in ones."""
        return (*self.own_categories, *(PLANNING if self.version > 1 else ()))

    @property
    def all_judges(self) -> dict[str, JudgeOptions]:
        return {HEADLINE_JUDGE: self.judge, **self.judges}

    @property
    def exchanges(self) -> list[Path]:
        """The folders of the models that answer through files."""
        return sorted({model.exchange for model in self.models.values() if model.exchange})

    @property
    def used_models(self) -> dict[str, ModelConfig]:
        judges = (name for judge in self.all_judges.values() for name in judge.model_names)
        names = [*self.generate.models, self.skill_model, *judges, self.metrics.model]
        return {name: self.models[name] for name in names if name in self.models}

    @property
    def watching(self) -> WatchOptions | None:
        """How the sensor starts runs; None when it may not."""
        if isinstance(self.watch, WatchOptions):
            return self.watch
        is_free = all(model.free for model in self.used_models.values())
        return WatchOptions() if (is_free if self.watch is None else self.watch) else None
