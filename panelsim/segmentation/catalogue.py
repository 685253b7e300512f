"""The methods of segmentation. Each loads on demand, so that the default never waits for scikit-learn."""

DEFAULT_METHOD = "threshold"
METHODS = {
    DEFAULT_METHOD: ("threshold.method", "ThresholdMethod"),
    "mixture": ("raw_mixture", "RawMixtureMethod"),
    "kmeans": ("classic", "KMeansMethod"),
    "ward": ("classic", "WardMethod"),
}
