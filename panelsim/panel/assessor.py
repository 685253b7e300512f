"""One assessor, or a cohort of them at array speed: the behaviour is written once for both."""

from numbers import Real
from typing import Any, ClassVar

import mesa
import numpy as np

from panelsim.panel.people import Map
from panelsim.scenario.behaviour import PROPORTIONAL
from panelsim.scenario.categories import category

Value = Any  # a number for one assessor, an array for a cohort


class OneAtATime(Exception):
    """A cohort was asked for what only one assessor can do. Its members then carry on one by one."""


class Column:
    """An assessor's attribute that the panel stores, in one array for everyone.

    Any number makes a column that holds fractions, unless `dtype` says otherwise.
    """

    def __init__(self, initial: Any = 0.0, dtype: Any = None) -> None:
        usual = (
            bool if isinstance(initial, bool | np.bool_) else float if isinstance(initial, Real) else object
        )
        self.initial, self.dtype = initial, dtype or usual

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, assessor: Assessor | None, owner: type) -> Value:
        return self if assessor is None else assessor.own(assessor.model.columns[self.name])

    def __set__(self, assessor: Assessor, value: Value) -> None:
        assessor.model.columns[self.name][assessor.rows] = value


class Assessor(mesa.Agent):
    """Override any of the steps that `step` lists. A subclass is run one agent at a time, so plain `if`
    works, unless its own body says `on_arrays = True`.

    `liking`, as it is felt, and `rating` are on the rating scale. The values that pass between steps count
    from its middle.
    """

    on_arrays: ClassVar[bool] = True
    model: Any  # the Panel

    product_index = Column(-1, int)
    liking = Column(np.nan)
    rating = Column(np.nan)  # NaN for no answer
    fatigue = Column()  # from 0 towards 1
    mood = Column()
    sensitivity = Column(1.0)
    tasted = Column()  # samples that still weigh on the senses
    is_first = Column(True)  # nothing has been tasted in this sitting
    previous = Column()  # how the sample before felt
    sitting_mood = Column()

    def __init__(self, model: mesa.Model, rows: int | slice) -> None:
        self.rows: Any = rows
        if isinstance(rows, slice):
            self.model = model  # a cohort is no agent of Mesa's
        else:
            super().__init__(model)

    def start_sitting(self) -> None:
        """Recover from the sitting before, and arrive in a fresh mood."""
        behaviour = self.model.behaviour
        self.tasted *= 1 - behaviour.recovery
        self.is_first = True
        if behaviour.sitting_mood:
            drawn = self.model.streams.draw("standard_normal", "sitting_mood", (self.model.session, 0))
            self.sitting_mood = behaviour.sitting_mood * self.own(drawn)

    def step(self) -> None:
        """Taste the product that has been served, and rate it."""
        self.tire()
        liking = self._stage("taste", self.taste())
        self.liking = liking + self.model.scale.middle
        felt = self.feel(liking)
        self.rating = self.answer(self.compare(felt))
        self.previous, self.is_first = felt, False
        self.tasted += 1

    def tire(self) -> None:
        behaviour = self.model.behaviour
        if behaviour.fatigue:
            self.fatigue = 1 - np.exp(self.tasted * (-1 / self.own(self.model.traits["tau"])))
        self.mood = self.now("mood") + self.sitting_mood
        self.sensitivity = np.minimum(self.now("sensitivity"), 1)

    def taste(self) -> Value:
        """True liking of the product that has been served. The truth is found by asking this too."""
        if type(self).sensory_map is not Assessor.sensory_map:
            return self.model.people.liking_by(self.sensory_map, self.rows, self.recipe[None]).item()
        liking = self.model.people.liking[self.rows]
        if liking.ndim == 1:
            return float(liking[self.product_index])
        return liking.take(np.arange(0, liking.size, liking.shape[1]) + self.product_index)

    def feel(self, liking: Value) -> Value:
        """The human distortions."""
        value = self._stage("inconsistency", liking + self._noise("inconsistency"))
        if self.model.behaviour.scale_use:
            level = self.own(self.model.traits["level"])
            value = level + self.own(self.model.traits["scale_use"]) * (value - level)
        value = self._stage("scale_use", value)
        value = self._stage("sensitivity", value * self.sensitivity)
        return self._stage("mood", value + self.mood)

    def compare(self, felt: Value) -> Value:
        """The protocol's distortions: a first sample has no context; later ones are set against the last."""
        change = felt - self.previous
        context = (self.now("contrast") + self.now("exaggeration") * abs(change)) * change
        if np.count_nonzero(self.is_first):
            context = np.where(self.is_first, self.now("first_bonus") + self._noise("first_query"), context)
        return self._stage("context", felt + context)

    def answer(self, value: Value) -> Value:
        """The mark on the ballot."""
        behaviour, scale = self.model.behaviour, self.model.scale
        if behaviour.clipping:
            value = np.minimum(np.maximum(value, -self.model.reach), self.model.reach)
        rating = self._stage("clipping", value) + scale.middle
        if behaviour.rounding and not scale.line:
            rating = category(rating, scale.low, self.model.cuts)
            if self.model.cuts is not None and not behaviour.clipping:
                rating = np.clip(rating, scale.low, scale.high)
        if behaviour.careless:
            chance = self.uniform("careless")
            guess = (
                chance * (scale.high - scale.low) if scale.points is None else np.floor(chance * scale.points)
            )
            rating = np.where(self.own(self.model.traits["careless"]), scale.low + guess, rating)
        if behaviour.skipping:
            rating = np.where(self.uniform("skipping") < behaviour.skipping, np.nan, rating)
        return rating if np.ndim(rating) else float(rating)

    def now(self, name: str) -> Value:
        """This assessor's present value of an evolving behaviour, such as "inconsistency"."""
        setting = getattr(self.model.behaviour, name)
        value = setting.initial
        if setting.final != value:
            value = value + (setting.final - value) * self.fatigue
        if not setting.between:
            return value
        trait = self.own(self.model.traits[name])
        return value * trait if name in PROPORTIONAL else value + trait

    def normal(self, source: str) -> Value:
        """This assessor's standard normal draw from the named source, at this serving."""
        return self.own(self.model.streams.draw("standard_normal", source, self.model.serving))

    def uniform(self, source: str) -> Value:
        """The same, uniform from 0 to 1."""
        return self.own(self.model.streams.draw("random", source, self.model.serving))

    def own(self, values: Any) -> Value:
        """This assessor's entry in an array over the panel. A single number holds for everyone."""
        if not isinstance(values, np.ndarray):
            return values
        return values[self.rows] if isinstance(self.rows, slice) else values.item(self.rows)

    @property
    def name(self) -> str:
        return self.model.design.assessors[self.rows]

    @property
    def segment(self) -> Value:
        return self.own(self.model.people.segment) + 1

    @property
    def product(self) -> Value:
        """The name of the product served last, or None before the first."""
        return self.model.product_names[self.product_index]

    @property
    def recipe(self) -> Value:
        """The levels, from 0 to 1, of the product served last."""
        return self.model.levels[self.product_index]

    @property
    def sensory_map(self) -> Map:
        """What this assessor tastes with. True liking adds their generosity to it."""
        return self.model.people.own_map(self._row())

    @sensory_map.setter
    def sensory_map(self, own: Map) -> None:
        people, row = self.model.people, self._row()
        people.liking[row] = people.liking_by(own, row, self.model.levels)
        people.assigned[row] = own
        self.model.tastes_changed()

    def remove(self) -> None:
        """Leave the study. Ratings given so far stay."""
        self.model.present[self._row()] = False
        super().remove()

    def _row(self) -> int:
        if isinstance(self.rows, slice):
            raise OneAtATime
        return self.rows

    def __getattr__(self, name: str) -> Any:
        """An agent that runs in a cohort has its own part of whatever the cohort has set."""
        cohort = vars(self).get("_cohort")
        if cohort is None or name not in vars(cohort):
            return object.__getattribute__(self, name)
        value = vars(cohort)[name]
        is_for_each = isinstance(value, np.ndarray) and value.shape[:1] == (
            cohort.rows.stop - cohort.rows.start,
        )
        return value[self.rows - cohort.rows.start] if is_for_each else value

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name if isinstance(self.rows, int) else 'cohort'}>"

    def _noise(self, source: str) -> Value:
        setting = getattr(self.model.behaviour, source)
        return self.now(source) * self.normal(source) if setting.initial or setting.final else 0.0

    def _stage(self, name: str, value: Value) -> Value:
        if self.model.stages:
            self.model.columns[f"after_{name}"][self.rows] = value + self.model.scale.middle
        return value if isinstance(self.rows, slice) else float(value)
