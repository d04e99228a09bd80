"""A rank-sum test of each method against method a, on each case of results.csv."""

import pandas as pd
from scipy.stats import mannwhitneyu

if __name__ == "__main__":
    table = pd.read_csv("results.csv").pivot(
        index=["method", "case"], columns="repeat", values="psnr"
    )
    tests = {
        method: pd.Series(mannwhitneyu(own, table.loc["a"], axis=1).pvalue, table.loc["a"].index)
        for method, own in table.drop("a").groupby("method")
    }
    pd.concat(tests, names=["method"]).rename("p").to_csv("out/scores.csv")
