"""From the options of a run to its parts. Only the parts that it needs are imported."""

from collections.abc import Collection
from functools import partial

from entcli.errors import UsageError
from entcli.records.labels import Scope, Scopes, find_innermost
from entcli.running.measurement import Measurement, Sampling
from entcli.running.samples.separate import separate_records
from entcli.running.settings import Settings
from entcli.running.stages import TableStage
from entcli.running.steps import Step


def build_measurement(steps: list[Step], settings: Settings) -> Measurement:
    is_ensemble = any(step.estimator.ensemble for step in steps)
    estimators = [_prepare(step, settings, is_ensemble) for step in steps]
    if len(axes := {step.axis[:1]: step.name for step in estimators}) > 1:
        raise UsageError(
            f"{' and '.join(axes.values())} have different axes and cannot share a table; "
            "add --summary, or run them apart"
        )
    resampling = None
    if settings.null:
        from entcli.running.resampling.null import NullModel

        resampling = NullModel(settings.null, settings.null_count)
    sampling: Sampling = partial(separate_records, max_gaps=settings.max_gaps)
    if is_pooled := settings.pool or is_ensemble:
        from entcli.running.samples.pooled import pool_records

        sampling = partial(
            pool_records,
            collapsed=_collapse_innermost if is_ensemble else _collapse_file,
            max_gaps=settings.max_gaps,
            is_resampled=bool(resampling),
        )
    # The rows of curves are averaged at equal places on their axis, whatever was chosen.
    chooses = any(step.estimator.chooses and not step.axis for step in estimators)
    return Measurement(estimators, sampling, resampling, is_pooled, settings.mean and chooses)


def build_stages(settings: Settings, measurement: Measurement) -> list[TableStage]:
    stages: list[TableStage] = []
    if settings.fdr:
        from entcli.running.stages.fdr import add_q_values

        if not measurement.resampling:
            raise UsageError("--fdr adjusts the p-values of --null; add that")
        stages.append(partial(add_q_values, surrogates=measurement.resampling.count))
    if settings.mean:
        from entcli.running.stages.mean import average_rows

        stages.append(average_rows)
    return stages


def _prepare(step: Step, settings: Settings, is_ensemble: bool) -> Step:
    estimator = step.estimator
    if estimator.ensemble != is_ensemble:
        raise UsageError(f"{step.name} measures each record, not an ensemble; run it apart")
    if settings.pool and not estimator.pools:
        raise UsageError(f"{step.name} has no counts to add up; leave out --pool")
    if settings.summary and estimator.axis and not estimator.has_summary:
        raise UsageError(f"{step.name} has no summary; leave out --summary")
    return step.supply(summary=settings.summary) if estimator.has_summary else step


def _collapse_file(_scopes: Scopes) -> Collection[Scope]:
    return Scope.RECORD, Scope.WINDOW


def _collapse_innermost(scopes: Scopes) -> Collection[Scope]:
    return (find_innermost(scopes),)
