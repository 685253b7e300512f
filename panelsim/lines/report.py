"""The report on what to launch."""

from panelsim.lines.launch import Launch
from panelsim.report.findings import Findings, Section

_METHOD = (
    "A line is worth the mean, over people, of their true liking of the product in it that they like most. "
    "True liking comes from the model of taste that segmentation fits, which tells taste from noise. The "
    "model was fitted again to reweighted assessors, and the products' means were drawn together as far as "
    "chance explains their spread, so the intervals allow for having picked the winner. Liking is not sales: "
    "price, brand and competitors are outside the study."
)


def findings(found: Launch) -> Findings:
    gains, shares = found.gains, found.lines
    shares = shares["product"].astype(str) + shares["share"].map(" ({:.0%})".format)
    table = gains[["size", "liking"]].assign(
        reach=gains["reach"].map("{:.0%}".format),
        gain=[f"{row.gain:.2f} ({row.low:.2f} to {row.high:.2f})" for row in gains.itertuples()],
    )
    table.insert(
        1, "products and their shares", shares.groupby(found.lines["size"]).agg(", ".join).to_numpy()
    )
    rivals = found.alternatives.groupby("size").head(3)
    sections = [
        Section(
            "The best line of each size",
            "Everyone takes the product in the line that they truly like most. Reach is the share of people "
            f"whose average mark for that product would be at least {found.liked:g}. A further product is "
            f"advised only if it is expected to add {found.worthwhile:.2g} points or more, and the 95% "
            "interval of what it adds lies above zero.",
            found.plot(),
            table,
        ),
        Section(
            "Lines that come close",
            "The loss is against the best line of the same size, with a 95% interval. Where it is small, "
            "cost or convenience may well decide. alternatives.csv has more.",
            table=rivals.assign(chance_better=rivals["chance_better"].map("{:.0%}".format)).rename(
                columns={"chance_better": "chance of being better"}
            ),
        ),
    ]
    return Findings.of(found, "What to launch", sections[: 1 + bool(len(rivals))], [_METHOD])
