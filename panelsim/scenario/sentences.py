"""What a scenario's people cannot do, in words."""

from collections.abc import Iterator

from panelsim.scenario.reach import Shortfall, shortfalls
from panelsim.scenario.scenario import Scenario


def out_of_reach(*scenarios: Scenario) -> Iterator[str]:
    """One sentence, with the worst case of each key, if any typed number is beyond the ballot."""
    found = sorted((each for scenario in scenarios for each in shortfalls(scenario)), key=Shortfall.gap)
    parts = [
        f"{each.key} comes to {each.reached:.2f} and not {each.typed:g}"
        + (f" for {each.product}" if each.product else "")
        for each in {each.key: each for each in found}.values()
    ]
    if parts:
        yield (
            "Noise and the ends of the scale keep these people's marks from what was typed, and the results "
            f"are for the marks that they can give: {'; '.join(parts)}."
        )
