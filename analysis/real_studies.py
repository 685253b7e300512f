"""The public studies that the checks use."""

import pandas as pd

import panelsim
from analysis.shared import DATA

FILES = {
    "white bread": ("bread_white/wbread.csv", {}),
    "cocktails": ("cocktail/hedo.cocktail.csv", {"layout": "products-in-rows"}),
    "chocolates": ("chocolates/hedochoc.csv", {}),
    "apples": ("apples_consumercheck/Apples_liking.tsv", {}),
    "perfumes": ("perfume_ideal/perfume_ideal.csv", {}),
    "ciders": ("cider/CiderDryness_SensoryDATA.csv", {"product_column": ["Sample_Name", "Temperature"]}),
    "raspberries": (
        "berries/clt-berry-data.csv",
        {"where": {"berry": "raspberry"}, "rating_column": "9pt_overall", "assessor_column": "Subject Code"},
    ),
}


def real_studies() -> dict[str, pd.DataFrame]:
    return {name: panelsim.read_ratings(DATA / file, **options) for name, (file, options) in FILES.items()}
