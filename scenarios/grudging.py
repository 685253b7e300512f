"""Assessors of your own: a quarter of the panel marks a sample down after one that they hated."""

import panelsim


class Grudging(panelsim.Assessor):
    holds_grudge = panelsim.Column(False)

    def feel(self, liking):
        felt = super().feel(liking)  # in scale points from the middle of the scale
        if self.holds_grudge:
            felt -= 1.5
        self.holds_grudge = felt < -2
        return felt


scenario = panelsim.load_scenario("bread")
usual = panelsim.simulate(scenario).responses
mixed = panelsim.simulate(scenario, assessors={Grudging: 0.25}).responses

# Both studies have the same people and the same noise, so every change is a grudge.
changed = mixed["rating"] != usual["rating"]
print(f"{changed.sum()} of {len(mixed):,} ratings changed.")
print(panelsim.compare(mixed))
