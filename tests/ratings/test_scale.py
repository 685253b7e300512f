import pandas as pd
import pytest

import panelsim
from panelsim.ratings.table import with_scale


def six_point(high=6):
    rows = [(who, what, 1 + (who + what) % 6) for who in range(12) for what in range(3)]
    return with_scale(pd.DataFrame(rows, columns=["assessor", "product", "rating"]), 1, high)


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.merge(pd.DataFrame({"assessor": range(12), "age": 30})),
        lambda table: table.merge(pd.DataFrame({"product": range(3), "scale": "pilot"}), on="product"),
        lambda table: pd.concat([table, pd.DataFrame(table.iloc[:, :3].to_dict()).assign(session=2)]),
        lambda table: table[["assessor", "product", "rating"]],
    ],
)
def test_the_scale_outlives_ordinary_handling(change):
    found = panelsim.compare(change(six_point()))
    assert found.means["top_two_box"].tolist() == pytest.approx([1 / 3] * 3)
    assert "guess" not in str(found)


def test_two_scales_in_one_table_are_refused():
    with pytest.raises(panelsim.InputError, match="1 to 6 and 1 to 9"):
        panelsim.compare(pd.concat([six_point(), six_point(9)]))


def test_a_doubtful_guess_is_called_one():
    assert "1 to 7 is a guess" in str(panelsim.compare(pd.DataFrame(six_point().iloc[:, :3].to_dict())))
