"""The `[panel]` table: who tastes, and what they like."""

from typing import Annotated, Self

from pydantic import Field, Tag

from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_ASSESSORS, MAX_PRODUCTS, MAX_SEGMENTS
from panelsim.scenario.behaviour import Behaviour
from panelsim.scenario.keys import LIST, ONE, TABLE, Count, Name, Number, Positive, Size, Switch, Table, forms
from panelsim.scenario.map_table import Map, MapTable
from panelsim.scenario.scale import ResponseScale

ByProduct = Annotated[
    Annotated[tuple[Number, ...], Tag(LIST)] | Annotated[dict[str, Number], Tag(TABLE)],
    forms("a list with one number a product, or a table by product name"),
]

# In points of the 9-point scale, and the mean from its middle. Rounded ratings then match public studies.
USUAL_MEAN = 1.1
USUAL_PRODUCT_SD = 0.78
USUAL_SEPARATION = 2.0


class Segment(Table):
    name: Name | None = None
    share: Positive | None = None
    map: Map | None = None
    liking: ByProduct | None = None
    personal: Size | None = None
    loadings: tuple[ByProduct, ...] = ()

    @property
    def is_stated(self) -> bool:
        return self.map is not None or self.liking is not None


class PanelTable(Table):
    assessors: Annotated[Count, Field(le=MAX_ASSESSORS)] = 0
    segments: Annotated[
        Annotated[Count, Field(le=MAX_SEGMENTS), Tag(ONE)]
        | Annotated[tuple[Segment, ...], Field(min_length=1, max_length=MAX_SEGMENTS), Tag(LIST)],
        forms("a count, or [[panel.segments]] tables with double brackets"),
    ] = 1
    separation: Size | None = None
    taste: Size | None = None
    personal: Size | None = None
    loadings: tuple[ByProduct, ...] | None = None
    map: Map | None = None
    mean: Number | None = None
    product_sd: Size | None = None
    means: ByProduct | None = None
    on_ballot: Switch = True  # whether the numbers above are expected marks, or liking as it is felt
    sitting: Annotated[Count, Field(le=MAX_PRODUCTS)] | None = (
        None  # the samples in the sitting that gave them
    )
    interpolate: Switch = False
    behaviour: Behaviour = Behaviour()

    @property
    def segment_tables(self) -> tuple[Segment, ...]:
        return (Segment(),) * self.segments if isinstance(self.segments, int) else self.segments

    @property
    def n_segments(self) -> int:
        return self.segments if isinstance(self.segments, int) else len(self.segments)

    @property
    def follows_the_paper(self) -> bool:
        """Its presets study what distortion does to a known liking, so their truth stays as it is felt."""
        return self.behaviour.preset.startswith("strong")

    @property
    def segment_names(self) -> list[str]:
        return [each.name or f"Segment {number}" for number, each in enumerate(self.segment_tables, 1)]

    @property
    def has_named_segments(self) -> bool:
        return any(segment.name for segment in self.segment_tables)

    @property
    def states_peaks(self) -> bool:
        """Whether the user typed ideals or knots, and so should see where they fell."""
        maps = [self.map, *(segment.map for segment in self.segment_tables)]
        return any(isinstance(each, MapTable) and (each.ideal or not each.is_drawn) for each in maps)

    @property
    def needs_recipes(self) -> bool:
        return self.loadings is None and any(segment.liking is None for segment in self.segment_tables)

    def on_scale(self, scale: ResponseScale) -> Self:
        """Checked as a whole, with defaults in the scale's own points."""
        self._check_segments()
        if self.personal is not None:
            self._refuse(["taste"], "panel.personal")
        if self.map is not None or any(segment.map is not None for segment in self.segment_tables):
            self._refuse(["loadings"], "the maps")
        panel = self.resolved(behaviour=self.behaviour.on_scale(scale.unit))
        panel = panel.filled(on_ballot=not self.follows_the_paper)
        if self.segment_tables[0].is_stated:
            self._refuse(["map", "mean", "product_sd"], "the segments' own maps or liking tables")
            if any(segment.map is not None for segment in self.segment_tables):
                self._refuse(["separation"], "the segments' own maps")
            return panel
        panel = panel.filled(separation=USUAL_SEPARATION * scale.unit * (self.n_segments > 1))
        if self.means is not None:
            self._refuse(["mean", "product_sd"], "panel.means")
        elif self.map is None or (
            isinstance(self.map, MapTable) and (self.map.is_drawn or self.map.ideal) and self.map.is_plain_sum
        ):
            panel = panel.filled(
                mean=scale.middle + USUAL_MEAN * scale.unit, product_sd=USUAL_PRODUCT_SD * scale.unit
            )
        else:
            self._refuse(["mean", "product_sd"], "panel.map")
        if panel.mean is not None and not scale.low < panel.mean < scale.high:
            raise InputError(
                f"panel.mean is {panel.mean:g}. It must lie between {scale.low:g} and {scale.high:g}."
            )
        return panel

    def _refuse(self, keys: list[str], settled_by: str) -> None:
        for key in self.states(*keys):
            if getattr(self, key) is not None:
                raise InputError(f"panel.{key} is already settled by {settled_by}. Remove panel.{key}.")

    def _check_segments(self) -> None:
        segments = self.segment_tables
        if len(set(self.segment_names)) < len(segments):
            raise InputError("Two of panel.segments have the same name. Give each its own.")
        for number, segment in enumerate(segments, 1):
            key = f"panel.segments.{number}"
            if segment.map is not None and segment.liking is not None:
                raise InputError(f"{key} has both a map and a liking table. Remove one.")
            if segment.loadings and segment.liking is None:
                raise InputError(f"{key}.loadings belongs to a liking table. Add one, or remove it.")
            if segment.is_stated != segments[0].is_stated or (
                segment.personal is not None and not segment.is_stated
            ):
                raise InputError(
                    f"{key} cannot be mixed in like this. Give every segment a map or a liking table, "
                    "or give them all a share alone."
                )
        shares = [segment.share for segment in segments if segment.share is not None]
        full = len(shares) == len(segments)
        if abs(sum(shares) - 1) > 0.0101 if full else sum(shares) >= 1:
            raise InputError(
                f"The shares in panel.segments add up to {sum(shares):g}. Make them add up to 1; "
                "segments without a share divide what is left."
            )
