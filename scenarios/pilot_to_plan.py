"""From a pilot's ratings to the smallest study that can tell two products half a point apart.

python pilot_to_plan.py ratings.csv. Without a file, a simulated pilot of 60 people stands in.
"""

import sys

import panelsim

if len(sys.argv) > 1:
    pilot = panelsim.read_ratings(sys.argv[1])
else:
    pilot = panelsim.simulate(panelsim.Scenario(products={"count": 5}, panel={"assessors": 60})).responses

calibration = panelsim.calibrate(pilot)
print(calibration)

question = {"replicates": 60, "difference": 0.5, "goal": {"power": 0.8}, "search": [60, 400]}
print(panelsim.plan_study(calibration.scenario.with_values({"plan": question})))
