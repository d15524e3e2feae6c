"""An experiment's names in Dagster, and keeping Dagster's view of its files current."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import dagster as dg

from rubric_assets.study.inputs import candidate_files_signature, paper_files_signature
from rubric_assets.study.study import Study

PAPER_FILES = "paper_files"
CANDIDATE_FILES = "candidate_files"
REPORT = "report"
_DATA_VERSION_TAG = "dagster/data_version"


@dataclass(frozen=True)
class Experiment:
    name: str
    open_study: Callable[[], Study]
    say: Callable[[str], None] | None = None
    """Where the command line shows progress. It then publishes by itself, once, at its end."""

    @property
    def group(self) -> str:
        return self.name.replace("-", "_")

    @property
    def resource_key(self) -> str:
        return f"{self.group}_study"

    def job(self, name: str, assets: Iterable[str], description: str | None = None) -> Any:
        keys = [self.key(asset) for asset in assets]
        return dg.define_asset_job(f"{self.group}_{name}", keys, description=description)

    @property
    def partitions_name(self) -> str:
        return f"{self.group}_papers"

    @property
    def partitions(self) -> dg.DynamicPartitionsDefinition:
        return dg.DynamicPartitionsDefinition(name=self.partitions_name)

    def key(self, asset: str) -> dg.AssetKey:
        return dg.AssetKey([self.group, asset])

    def sync_partitions(self, instance: dg.DagsterInstance, study: Study) -> list[str]:
        """Returns the papers that were removed."""
        known = instance.get_dynamic_partitions(self.partitions_name)
        instance.add_dynamic_partitions(self.partitions_name, study.papers)
        removed = sorted(set(known) - set(study.papers))
        for paper in removed:
            instance.delete_dynamic_partition(self.partitions_name, paper)
        return removed

    def observe(self, instance: dg.DagsterInstance, study: Study, *papers: str) -> None:
        """Record a change of the paper's files, so that Dagster shows what it makes stale."""
        versions = (
            (paper, *each) for paper in papers for each in file_versions(study, paper).items()
        )
        for paper, asset, version in versions:
            query = dg.AssetRecordsFilter(self.key(asset), asset_partitions=[paper])
            latest = [r.asset_observation for r in instance.fetch_observations(query, 1).records]
            if not any(seen and seen.tags.get(_DATA_VERSION_TAG) == version for seen in latest):
                instance.report_runless_asset_event(
                    dg.AssetObservation(
                        self.key(asset), partition=paper, tags={_DATA_VERSION_TAG: version}
                    )
                )


def file_versions(study: Study, paper: str) -> dict[str, str]:
    versions = {PAPER_FILES: paper_files_signature(study, paper)}
    if study.spec.candidates:
        versions[CANDIDATE_FILES] = candidate_files_signature(study, paper)
    return versions
