"""The parts that a saved model can hold.

A file stores a part's tag and the arguments of its constructor, by name. Classes may move, but
tags, stored names and what they compute are fixed for good. A new argument needs a default that
keeps old scores; a new way of scoring needs a new tag. Either raises `FORMAT` after a release.
A tag that is no longer written gets a converter in `earlier_parts`.
"""

import inspect

from ..cleaning import forms, vocabulary
from ..cleaning.estimators.dependencies import FunctionalDependency
from ..cleaning.scorer import TextErrorScorer
from ..columns.encoding import calendar, categories, numbers, preparation, safeguards, sparse, times
from ..columns.roles import labels
from ..estimators import blocks, calibration, corrections, filling, projection, quality, trees
from ..estimators.active import feedback, space
from ..estimators.detectors import (
    auto,
    bulk,
    clusters,
    cof,
    hbos,
    inflo,
    isolation,
    knn,
    lof,
    loop,
    varying,
    views,
)
from ..estimators.neighbours import broad, exact, known
from ..estimators.pu import backed, basis_functions, classifier, convex_risk
from ..estimators.pu.baselines import lpu, spy_em
from ..estimators.svm import boundary, kernels
from ..estimators.unexpected import category_check, cells, halves, linear, number_check, peers
from ..logs.estimators import (
    assumptions,
    baseline,
    events,
    noise,
    relations,
    seasonal_trend,
    stalls,
)
from ..logs.estimators.control_limits import ControlLimits
from ..logs.model import LogModel
from ..logs.scorer import LogReader, LogScorer
from ..model import anomaly_model as model
from ..model import flag_columns, pipeline, profile, verdicts
from ..model.cell_layout import CurrencyGrouping
from ..model.classifier import OrangeClassifier
from ..model.quality import FlagQuality
from ..model.scorers.cells import CellScorer
from ..model.scorers.feedback import FeedbackScorer
from ..model.scorers.method import MethodScorer
from ..model.scorers.money import MoneyScorer
from ..model.scorers.novelty import NoveltyScorer
from ..model.scorers.unanswered import UnansweredScorer
from .earlier_parts import CONVERTERS, ByEncodedRow, Dummies

CLASSES: dict[str, type] = {
    "model": model.AnomalyModel,
    "scorers": pipeline.Pipeline,
    "method": MethodScorer,
    "money": MoneyScorer,
    "novelty": NoveltyScorer,
    "verdicts": verdicts.Verdicts,
    "by encoded row": ByEncodedRow,
    "calibration": calibration.Calibration,
    "flag quality": FlagQuality,
    "quality curve": quality.QualityCurve,
    "corrections": corrections.Corrections,
    "profile": profile.Profile,
    "column profile": profile.ColumnProfile,
    # Columns.
    "encoders": preparation.Preparation,
    "numbers": numbers.Numbers,
    "categories": categories.Categories,
    "time of day": times.Times,
    "calendar": calendar.Calendar,
    "delay": calendar.Delay,
    "twin": safeguards.Twin,
    "origin": safeguards.Origin,
    "filling": filling.Filling,
    "levels as vectors": Dummies,
    "sparse block": sparse.SparseBlock,
    # Shared by several methods.
    "corrected": corrections.Corrected,
    "kernel": kernels.Kernel,
    "projected": projection.Projected,
    "projection": projection.Projection,
    "ranges": bulk.Ranges,
    "tree": trees.Tree,
    "tree mean": trees.TreeMean,
    "with constants": varying.WithConstants,
    # Detectors.
    "svm boundary": boundary.KernelBoundary,
    "exact neighbours": exact.ExactNeighbours,
    "knn": knn.MeanDistance,
    "lof": lof.DensityRatio,
    "cof": cof.ChainingRatio,
    "inflo": inflo.InfluenceRatio,
    "loop": loop.ScaledSpreadRatio,
    "histograms": hbos.Histograms,
    "nearest centre": clusters.NearestCentre,
    "isolation": isolation.Isolation,
    "combined distances": auto.CombinedDistances,
    "broad neighbourhood": broad.BroadNeighbourhood,
    "range view": views.RangeView,
    "rank view": views.RankView,
    "whitened view": views.WhitenedView,
    # PU learning.
    "distance backed": backed.DistanceBacked,
    "distance to known": known.DistanceToKnown,
    "linear": convex_risk.LinearModel,
    "gaussian basis": basis_functions.GaussianBasis,
    "raw basis": basis_functions.RawBasis,
    "committee": classifier.Committee,
    "constant": blocks.Constant,
    "connected classifier": classifier.Probability,
    "orange classifier": OrangeClassifier,
    "svm margin": lpu.Margin,
    "naive bayes": spy_em.LogOdds,
    # Unexpected values.
    "context": CellScorer,
    "cell model": cells.CellModel,
    "number check": number_check.NumberCheck,
    "category check": category_check.CategoryCheck,
    "tally": category_check.Tally,
    "linear by bucket": linear.Linear,
    "half forest": halves.HalfForest,
    "grouping": peers.Grouping,
    "grouping in a currency": CurrencyGrouping,
    "slips": TextErrorScorer,
    "vocabulary": vocabulary.Vocabulary,
    "quantity form": forms.Quantity,
    "layout form": forms.CodeFormat,
    "vote": FunctionalDependency,
    # Logs.
    "log model": LogModel,
    "log": LogScorer,
    "log reader": LogReader,
    "watch": baseline.MachineBaseline,
    "column watch": baseline.ColumnBaseline,
    "course": seasonal_trend.SeasonalTrend,
    "fences": ControlLimits,
    "stalls": stalls.StallLimits,
    "relation": relations.Relation,
    "noise": noise.Noise,
    "counts": events.CountBaseline,
    "assumptions": assumptions.Assumptions,
    # Review.
    "taught": FeedbackScorer,
    "unanswered": UnansweredScorer,
    "lessons": feedback.FeedbackModel,
    "space": space.Space,
    "one column": blocks.OneColumn,
    # What computes our columns, in pickled tables and in other widgets' models.
    "codes column": categories.ComputeCodes,
    "score column": model.ComputeScore,
    "flag column": flag_columns.ComputeFlag,
    "flag from column": flag_columns.Above,
    "pu set column": labels.ComputeKnown,
    "known normal": labels.KnownNormal,
    "known rows": labels.KnownRows,
    "revealed": labels.RevealedShare,
}
# Orange pickles these. All other parts lie within one of them.
OUTERMOST = (
    *("model", "log model"),
    *("codes column", "score column", "flag column", "flag from column", "pu set column"),
)
# By tag: the stored name of each argument that the code calls by another.
STORED_NAMES: dict[str, dict[str, str]] = {
    "numbers": {"novelty_limit": "reach"},
    "slips": {"dependencies": "votes"},
    "taught": {"feedback": "lessons"},
    "log": {"baselines": "watches", "normal_stretches": "excused"},
    "column watch": {
        "meter_interval": "meter_pace",
        "seasonal_trend": "course",
        "limits": "fences",
        "training_period": "period",
        "usual_range": "usual",
    },
    "course": {"weekly_profile": "week"},
    "fences": {"individual": "single", "windows": "stretches", "persistence": "wander"},
    "relation": {"limits": "fences"},
    "distance to known": {"radius": "reach"},
    "number check": {"largest_residual": "reach"},
    "space": {"length_scale": "reach"},
}
TAGS = {kind: tag for tag, kind in CLASSES.items()}
BUILDERS = CLASSES | CONVERTERS
# By tag: each argument's stored name, with the name that the code calls it by.
ARGUMENTS = {
    tag: {STORED_NAMES.get(tag, {}).get(n, n): n for n in inspect.signature(kind).parameters}
    for tag, kind in BUILDERS.items()
}
