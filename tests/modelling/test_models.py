import numpy as np
import pandas as pd
import pytest
from gplearn.genetic import SymbolicRegressor
from sklearn.linear_model import LinearRegression

import panelsim
from analysis.model_accuracy import quadratic_rmse, score
from analysis.model_studies import shaped_study
from panelsim.modelling.gplearn_engine import FUNCTION_SET, GplearnEngine, program_text

RANGES = {"sugar (g)": [0, 80], "salt": [0, 0.02], "min": [0, 3]}


def study(assessors=40, **products):
    products = {"count": 12, **(products or {"ranges": RANGES})}
    return panelsim.simulate(
        panelsim.Scenario(products=products, panel={"assessors": assessors, "segments": 2})
    )


@pytest.mark.parametrize("engine", ["panel", GplearnEngine(population=60, generations=3, jobs=1)])
def test_a_printed_formula_equals_predict(engine):
    made = study(12)
    models = panelsim.fit_models(made.responses, made.products, engine=engine)
    recipes = pd.DataFrame([[0, 0, 0], [80, 0, 1], [500, 1, 40], [12.5, 0.003, 2]], columns=list(RANGES))
    predicted = models.liking(recipes)
    for formula, row in zip(models.formulas["formula"], predicted, strict=True):
        assert panelsim.evaluate_formula(formula, recipes) == pytest.approx(row, abs=1e-9)
    assert predicted.min() >= 1 and predicted.max() <= 9


def test_gplearns_trees_are_printed_faithfully():
    levels = np.random.default_rng(0).random((30, 2))
    levels[:5] = 0
    model = SymbolicRegressor(population_size=80, generations=1, function_set=FUNCTION_SET, random_state=0)
    for program in model.fit(levels, levels[:, 0])._programs[-1]:
        printed = panelsim.evaluate_formula(
            program_text(program.program, "ab"), dict(zip("ab", levels.T, strict=True))
        )
        assert printed == pytest.approx(program.execute(levels), rel=1e-2, abs=1e-2)


def test_a_formula_is_never_run_as_code():
    with pytest.raises(panelsim.InputError):
        panelsim.evaluate_formula("__import__('os').getcwd()", {"a": [1]})


def test_any_regressor_is_fitted_to_each_assessor_alone():
    made = study()
    ratings = made.responses.drop(columns="position")
    recipes = made.products.set_index("product")
    own = ratings[ratings["assessor"] == "A7"]
    alone = LinearRegression().fit(recipes.loc[own["product"]], own["rating"]).predict(recipes).clip(1, 9)
    models = panelsim.fit_models(ratings, made.products, engine=LinearRegression())
    assert models.predict().query("assessor == 'A7'")["liking"].tolist() == pytest.approx(alone)


@pytest.mark.parametrize("shape", ["interactions", "waves"])
def test_evolution_beats_quadratic_terms_with_honest_intervals(shape):
    made = shaped_study(shape, seed=1)
    rmse, coverage = score(made)
    assert rmse < 0.7 * quadratic_rmse(made) and 0.8 < coverage < 0.97


def test_recipes_that_explain_nothing_are_not_trusted():
    made = shaped_study("unexplained", assessors=150, products=20)
    assert "do not rely" in panelsim.fit_models(made["ratings"], made["products"]).answer()[0]


def test_the_best_recipe_keeps_the_sum_and_is_truly_liked():
    made = study(200, ingredients=4, total=100)
    models = panelsim.fit_models(made.responses, made.products, segments=made.assessors)
    best = models.best_recipes[list(models.ingredients)]
    assert len(best) == 3 and best.sum(axis=1).tolist() == pytest.approx([100] * 3, abs=0.2)
    liking = made.true_liking(best.head(1).assign(product="best"))["liking"].mean()
    assert liking > made.liking.mean().nlargest(2).mean()


def test_the_order_of_rows_changes_nothing():
    made = study()
    first, second = (
        panelsim.fit_models(each, made.products).formulas for each in (made.responses, made.responses[::-1])
    )
    assert dict(first.values) == dict(second.values)


def test_the_command_on_collinear_real_recipes(command, refused, real_data, tmp_path):
    reading = [real_data / "cocktail/hedo.cocktail.csv", "--layout", "products-in-rows"]
    reading += ["--products", real_data / "cocktail/compo.cocktail.csv", "--out", tmp_path / "out"]
    (tmp_path / "new.csv").write_text("product,orange,banana,mango\nnew,1,1,1.9\n")
    assert "lemon" in refused("model", *reading, "--predict", tmp_path / "new.csv")
    assert "clearly beat" in command("model", *reading).out
    assert len(pd.read_csv(tmp_path / "out/predictions.csv")) == 1600
