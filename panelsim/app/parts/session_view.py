"""A recorded session after so many servings: the booths, and one assessor close up."""

from htmltools import Tag, TagChild
from shiny import ui

from panelsim.app.parts.chart import COLOURS, GREY, Chart, labelled, ticks
from panelsim.app.parts.form import button, hint
from panelsim.app.parts.results import card
from panelsim.app.work.recording import STATES, Person, Recording

MOST_NAMED = 16
LONGEST_LABEL = 12
_BLUE, _ORANGE = COLOURS[:2]


def booths(recording: Recording, served: int, chosen: int) -> Tag:
    sitting, position = recording.places[served - 1]
    sittings = recording.places[-1][0]
    last = max(place for each, place in recording.places if each == sitting)
    title = f"Sample {position} of {last}" if position else "Warm-up"
    shown = f"{len(recording.people)} of {recording.assessors:,} assessors. Choose one to follow."
    return card(
        ui.div(
            ui.h2(f"Sitting {sitting} of {sittings}: {title.lower()}" if sittings > 1 else title),
            hint(shown),
            class_="bar",
        ),
        ui.div(
            [_booth(recording, number, served, chosen) for number in range(len(recording.people))],
            class_="booths",
        ),
    )


def _booth(recording: Recording, number: int, served: int, chosen: int) -> Tag:
    person, (low, high) = recording.people[number], recording.scale
    serving = person.servings[served - 1]
    share = 0.5 if serving.rating is None else min(max((serving.rating - low) / (high - low), 0), 1)
    tint = f"color-mix(in srgb, {_BLUE if share > 0.5 else _ORANGE} {abs(share - 0.5) * 90:.0f}%, #f1f3f5)"
    inside = ui.TagList(
        ui.span(person.name, class_="who"),
        ui.span("–" if serving.product is None else recording.products[serving.product], class_="what"),
        ui.span(
            "–" if serving.rating is None else f"{round(serving.rating, 1):g}",
            class_="mark",
            style=f"background: {tint}",
        ),
        ui.span(class_="tired", style=f"width: {serving.fatigue:.0%}", title="Fatigue"),
    )
    return button(inside, "watch_choose", number, "booth", aria_pressed=str(number == chosen).lower())


def person(recording: Recording, served: int, chosen: int) -> TagChild:
    who = recording.people[chosen]
    legend = ui.div(ui.span("○ True liking"), _key(_BLUE, "Rating"), _key(_ORANGE, "Latest"), class_="legend")
    states = [_state(recording, who, name, served) for name in STATES]
    return ui.TagList(
        ui.div(
            card(
                ui.div(ui.h2(", ".join(filter(None, [who.name, who.segment]))), legend, class_="bar"),
                _ratings(recording, who, served),
            ),
            card(ui.h2("Their own map"), _map(recording, who)),
            class_="pair",
        ),
        card(
            ui.div(states, class_="states"),
            ui.div(_key(_BLUE, who.name), _key(GREY, "The whole panel"), class_="legend"),
        ),
    )


def _key(colour: str, text: str) -> Tag:
    return ui.span(ui.span("● ", style=f"color: {colour}"), text)


def _ratings(recording: Recording, who: Person, served: int) -> TagChild:
    """The products stand in the order of this assessor's true liking."""
    order = sorted(range(len(who.liking)), key=who.liking.__getitem__)
    names = {place + 0.0: _short(recording.products[each]) for place, each in enumerate(order)}
    is_named = len(order) <= MOST_NAMED
    slant = is_named and len(order) * max(map(len, names.values())) > 60
    chart = Chart((-0.6, len(order) - 0.4), recording.scale, (480, 170), below=54 if slant else 22)
    title = "" if is_named else "Products, from the least liked to the most"
    chart.axes(names if is_named else {}, labelled(ticks(*recording.scale)), title=title, slant=slant)
    for place, product in enumerate(order):
        about = f"{recording.products[product]}: true liking {who.liking[product]:.1f}"
        chart.dot((place, who.liking[product]), GREY, about, 5.5 if is_named else 3, hollow=True)
    for number, serving in enumerate(who.servings[:served], 1):
        if serving.product is not None and serving.rating is not None:
            place, colour = order.index(serving.product), _ORANGE if number == served else _BLUE
            chart.line([(place, who.liking[serving.product]), (place, serving.rating)], colour, 1)
            about = f"{recording.products[serving.product]}: rated {round(serving.rating, 1):g}"
            chart.dot((place, serving.rating), colour, about, 3.5)
    return chart.svg(f"The ratings of {who.name} beside their true liking")


def _map(recording: Recording, who: Person) -> TagChild:
    if not who.curves:
        return hint(
            "This scenario gives no tastes for ingredients, so the circles beside this are the whole map."
        )
    chart = Chart((0, 1), recording.scale, (340, 146), left=26)
    chart.axes(
        {0.03: "least", 0.97: "most"},
        labelled(ticks(*recording.scale)),
        title="Amount, the others at halfway",
    )
    keys = []
    for colour, (name, curve) in zip(COLOURS, who.curves.items(), strict=False):
        chart.line([(step / (len(curve) - 1), liking) for step, (_, liking) in enumerate(curve)], colour)
        keys.append(_key(colour, f"{name} {curve[0][0]:.3g}–{curve[-1][0]:.3g}"))
    return ui.TagList(
        chart.svg(f"The true liking of {who.name} along each ingredient"), ui.div(keys, class_="legend")
    )


def _state(recording: Recording, who: Person, name: str, served: int) -> Tag:
    own, usual = [getattr(each, name) for each in who.servings], recording.means[name]
    reach = max(0.2, *(abs(each - (name == "sensitivity")) for each in (*own, *usual)))
    ends = {"fatigue": (0, reach), "mood": (-reach, reach), "sensitivity": (1 - reach, 1)}[name]
    chart = Chart((1, len(own)), ends, (270, 84), below=20)
    chart.axes(
        labelled(each for each in ticks(1, len(own), 6) if each % 1 == 0), labelled(ticks(*ends, most=3))
    )
    chart.line(enumerate(usual[:served], 1), GREY, 4)
    chart.line(enumerate(own[:served], 1), _BLUE)
    value = f"{own[served - 1]:+.2f} points" if name == "mood" else f"{own[served - 1]:.0%}"
    chart.dot((served, own[served - 1]), _BLUE, value, 3)
    return ui.div(ui.h3(name.capitalize(), " ", ui.span(value)), chart.svg(f"{name} at each serving"))


def _short(name: str) -> str:
    return name if len(name) <= LONGEST_LABEL else f"{name[: LONGEST_LABEL - 5]}…{name[-4:]}"
