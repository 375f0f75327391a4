"""PAM and the mixture against Nestimate, and 50,000 sequences within 10 s and 0.5 GB."""

import sys

from harness import SHARED, command, has_r, heading, r_seconds, row, seconds, synthetic_log

import pathloom

REGULATION = SHARED / "data/group_regulation_long.csv.gz"
LARGE = """
import pathloom
network = pathloom.build_network({path!r}, actor="student", action="action", time="time")
pathloom.{call}
"""
CALLS = (
    "build_clusters(network, k=3, dissimilarity='lv')",
    "build_clusters(network, k=3, dissimilarity='hamming')",
    "build_clusters(network)",
    "build_clusters(network, method='ward.D2')",
    "build_mmm(network, k=3)",
)


def against_nestimate():
    network = pathloom.build_network(REGULATION, actor="Actor", action="Action", time="Time")
    timed = {"mixture": "build_mmm(network, k = 3, seed = 1)"}
    if has_r("stringdist"):  # without it, Nestimate takes minutes over the distances
        timed["pam"] = 'build_clusters(network, k = 3, dissimilarity = "lv")'
    setup = (
        f'network <- build_network(read.csv("{REGULATION}"), method = "tna", actor = "Actor", '
        'action = "Action", time = "Time")'
    )
    theirs = r_seconds(
        "Nestimate", "\n".join([setup, *(f"warm <- {code}" for code in timed.values())]), **timed
    )
    heading("Clusters and mixtures of 2,000 sequences")
    ours = seconds(lambda: pathloom.build_clusters(network, k=3, dissimilarity="lv"))
    row("PAM, k = 3, Levenshtein", ours, {"Nestimate": theirs.get("pam")}, 5, ("Nestimate", 0.73))
    ours = seconds(lambda: pathloom.build_mmm(network, k=3, seed=1))
    row("Mixture Markov model, k = 3", ours, {"Nestimate": theirs.get("mixture")}, 5, ("Nestimate", 1.3))


def large():
    command(
        sys.executable, "-c", LARGE.format(path=str(synthetic_log(200_000)), call=", pathloom.".join(CALLS))
    )  # compiles
    print("\n### 50,000 sequences, from the CSV file, in a new process\n")
    print("| Work | Time | Peak memory | 10 s and 0.5 GB |\n| --- | --- | --- | --- |")
    for call in CALLS:
        time, memory = command(
            sys.executable, "-c", LARGE.format(path=str(synthetic_log(1_000_000)), call=call)
        )
        verdict = "met" if time <= 10 and memory <= 0.5 else "**missed**"
        print(f"| `{call}` | {time:.2g} s | {memory:.2f} GB | {verdict} |", flush=True)


if __name__ == "__main__":
    against_nestimate()
    large()
