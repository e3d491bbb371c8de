"""Five parameters for one sample, against scikit-learn's `predict` on the same forests."""

import tempfile
import time
import timeit
from pathlib import Path

import numpy as np

from benchmarks.made_up_survey import PARAMETERS, colour_of, survey
from limnolens.chemistry.standards import load_standard
from limnolens.imaging.features import colour_features
from limnolens.inference.estimates import SampleColour, estimate_sample
from limnolens.modelling.candidates import FOREST
from limnolens.studies.colour_forest import STUDY
from limnolens.studies.options import TrainOptions
from limnolens.studies.source import Source
from limnolens.studies.training import fit_model


def main() -> None:
    table = survey(15)
    # Noisy enough that every parameter is given to the blend, and so runs its forest.
    rng = np.random.default_rng(1)
    for name in PARAMETERS[::-1]:
        table[name] = table.groupby("site")["turbidity"].transform(
            lambda values: values * rng.lognormal(0, 0.35)
        )
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder) / "survey.csv", index=False)
        trained, _ = fit_model("colour-forest", STUDY, Source(path, TrainOptions()), {})
    forests = [each.assessment.lineup.candidates[FOREST].estimator for each in trained]
    reflectance, standard = colour_of(np.linspace(19, 21, 6)), load_standard("beira-lake")
    colours, models = [SampleColour(reflectance, "card")], [trained[0].model]
    features = colour_features(reflectance)
    ours, plain = (
        min(timeit.repeat(work, timer=time.process_time, number=5, repeat=12)) / 5 * 1000
        for work in (
            lambda: estimate_sample(models, colours, standard),
            lambda: [forest.predict(features) for forest in forests],
        )
    )
    with_forest = sum(each.target.usable and len(each.target.parts) > 1 for each in trained)
    print(f"Trees: {[len(forest) for forest in forests]}; usable blends: {with_forest}")
    print(f"With decisions and reasons: {ours:.1f} ms against {plain:.0f} ms, {plain / ours:.0f}x")


if __name__ == "__main__":
    main()
