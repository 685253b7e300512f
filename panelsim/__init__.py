"""Simulate consumer taste panels, plan studies and analyse real liking ratings."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from panelsim.benchmarking.benchmark import benchmark as benchmark
    from panelsim.calibration.calibrate import calibrate as calibrate
    from panelsim.comparison.compare import compare as compare
    from panelsim.decision.analyse import analyse as analyse
    from panelsim.designs.make import make_design as design  # noqa: F401
    from panelsim.files.questions import Question as Question
    from panelsim.lines.launch import launch as launch
    from panelsim.maps.responses import Response as Response
    from panelsim.maps.sensory_map import SensoryMap as SensoryMap
    from panelsim.modelling.fit import fit_models as fit_models
    from panelsim.modelling.formula import evaluate_formula as evaluate_formula
    from panelsim.panel.assessor import Assessor as Assessor
    from panelsim.panel.assessor import Column as Column
    from panelsim.panel.panel import Panel as Panel
    from panelsim.panel.scheduler import Scheduler as Scheduler
    from panelsim.panel.study import Study as Study
    from panelsim.panel.study import simulate as simulate
    from panelsim.planning.plan import plan as plan
    from panelsim.planning.plan import plan_study as plan_study
    from panelsim.reading.people import read_people as read_people
    from panelsim.reading.products import read_product_table as read_products  # noqa: F401
    from panelsim.reading.profile import read_profile as read_profile
    from panelsim.reading.read import read_ratings as read_ratings
    from panelsim.runtime.errors import InputError as InputError
    from panelsim.scenario.load import load_scenario as load_scenario
    from panelsim.scenario.scenario import Scenario as Scenario
    from panelsim.scoring.run import run as run
    from panelsim.segmentation.mixture.estimator import IncompleteMixture as IncompleteMixture
    from panelsim.segmentation.segment import segment as segment

__version__ = "0.2.0"

# Each name loads on first use, so that a command pays only for the libraries that it needs.
_EXPORTS = {
    "Assessor": "panel.assessor:Assessor",
    "Column": "panel.assessor:Column",
    "IncompleteMixture": "segmentation.mixture.estimator:IncompleteMixture",
    "InputError": "runtime.errors:InputError",
    "Panel": "panel.panel:Panel",
    "Question": "files.questions:Question",
    "Response": "maps.responses:Response",
    "Scenario": "scenario.scenario:Scenario",
    "Scheduler": "panel.scheduler:Scheduler",
    "SensoryMap": "maps.sensory_map:SensoryMap",
    "Study": "panel.study:Study",
    "analyse": "decision.analyse:analyse",
    "benchmark": "benchmarking.benchmark:benchmark",
    "calibrate": "calibration.calibrate:calibrate",
    "compare": "comparison.compare:compare",
    "design": "designs.make:make_design",
    "evaluate_formula": "modelling.formula:evaluate_formula",
    "fit_models": "modelling.fit:fit_models",
    "launch": "lines.launch:launch",
    "load_scenario": "scenario.load:load_scenario",
    "plan": "planning.plan:plan",
    "plan_study": "planning.plan:plan_study",
    "read_people": "reading.people:read_people",
    "read_profile": "reading.profile:read_profile",
    "read_products": "reading.products:read_product_table",
    "read_ratings": "reading.read:read_ratings",
    "run": "scoring.run:run",
    "segment": "segmentation.segment:segment",
    "simulate": "panel.study:simulate",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'panelsim' has no attribute {name!r}")
    module, _, attribute = _EXPORTS[name].partition(":")
    return getattr(import_module(f"panelsim.{module}"), attribute)


def __dir__() -> list[str]:
    return __all__
