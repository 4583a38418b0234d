#!/usr/bin/python3
"""Compare adaflow's presets with OpenCV's DIS and DeepFlow, in error and time.

DATASET is anything that `adaflow eval` takes. The result is a Markdown table, and with --plot a chart.
Every method is timed from two 8-bit grey frames in memory to a full-size field, with nothing carried over
between solves. Needs Debian's python3-opencv, and python3-matplotlib for the chart.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, geometric_mean

import cv2
import numpy as np

PEERS: dict[str, Callable[[], cv2.DenseOpticalFlow]] = {
    "DIS ultrafast": lambda: cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST),
    "DIS fast": lambda: cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST),
    "DIS medium": lambda: cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM),
    "DeepFlow": lambda: cv2.optflow.createOptFlow_DeepFlow(),
}
# A solve this slow is timed once: its noise is small beside its length.
SLOW_MS = 200
# A pair whose true flow stays below this, in pixels, is a still scene, and has no part in the overall error.
STILL = 1e-3


@dataclass
class Method:
    """One method's end-point error and time on each pair."""

    name: str
    ours: bool
    errors: list[float]
    times: list[float]

    def overall_error(self, moving: list[bool]) -> float:
        return geometric_mean(max(error, STILL) for error, moves in zip(self.errors, moving) if moves or not any(moving))


def run_preset(args: argparse.Namespace, preset: str) -> tuple[Method, list[dict]]:
    options = ["--preset", preset, "--threads", str(args.threads), "--repeat", str(args.repeat), "--json"]
    done = subprocess.run([args.adaflow, "eval", *options, "--", args.dataset], stdout=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit(done.returncode)
    pairs = json.loads(done.stdout)["pairs"]
    return Method(f"adaflow {preset}", True, [p["epe"] for p in pairs], [p["ms"] for p in pairs]), pairs


def read_truth(path: str) -> np.ndarray:
    """Return (u, v) at each pixel, with NaN where it is unknown."""
    suffix = Path(path).suffix.lower()
    if suffix == ".png":
        known, v, u = cv2.split(cv2.imread(path, cv2.IMREAD_UNCHANGED))
        return np.where(known[..., None] > 0, np.dstack([u, v]) / 64 - 512, np.nan)
    field = np.load(path) if suffix == ".npy" else cv2.readOpticalFlow(path)
    return np.where(np.abs(field) <= 1e9, field, np.nan)


def run_peers(pairs: list[dict], repeat: int) -> tuple[list[Method], list[bool]]:
    """Return each peer's results, and whether each pair has any true motion."""
    methods, moving = [Method(name, False, [], []) for name in PEERS], []
    for number, pair in enumerate(pairs, 1):
        print(f"OpenCV on pair {number} of {len(pairs)}", file=sys.stderr)
        frames = [cv2.cvtColor(cv2.imread(pair[key]), cv2.COLOR_BGR2GRAY) for key in ("first", "second")]
        truth = read_truth(pair["truth"])
        moving.append(bool(np.nanmax(np.abs(truth)) > STILL))
        for method in methods:
            solver, fastest = PEERS[method.name](), float("inf")
            for _ in range(repeat):
                began = time.perf_counter()
                field = solver.calc(*frames, None)
                fastest = min(fastest, 1000 * (time.perf_counter() - began))
                if fastest > SLOW_MS:
                    break
            method.errors.append(float(np.nanmean(np.hypot(*cv2.split(field - truth)))))
            method.times.append(fastest)
    return methods, moving


def print_table(methods: list[Method], pairs: list[dict], moving: list[bool]) -> None:
    sets = list(dict.fromkeys(pair["set"] for pair in pairs))
    print("| Method | Time (ms) | Overall |", " | ".join(sets), "|")
    print("|---" + "|--:" * (len(sets) + 2) + "|")
    for method in methods:
        by_set = [fmean(error for error, pair in zip(method.errors, pairs) if pair["set"] == name) for name in sets]
        errors = " | ".join(f"{error:.3f}" for error in [method.overall_error(moving), *by_set])
        print(f"| {method.name} | {geometric_mean(method.times):.2f} | {errors} |")
    print("\nErrors are end-point errors in pixels: the mean of each set, and overall the geometric mean of the")
    print(f"{sum(moving)} pairs that move. Time is the geometric mean of all {len(pairs)} pairs.")


def draw_chart(methods: list[Method], moving: list[bool], threads: int, path: str) -> None:
    from matplotlib import pyplot, ticker

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "adaflow", "font.family": "sans-serif"})
    figure, axes = pyplot.subplots(figsize=(7.5, 4.2), layout="constrained")
    for ours, color in ((False, "#777777"), (True, "#0b6bcb")):
        points = sorted((geometric_mean(m.times), m.overall_error(moving), m.name) for m in methods if m.ours == ours)
        axes.plot([p[0] for p in points], [p[1] for p in points], "o-", color=color, linewidth=1)
        for ms, error, name in points:
            axes.annotate(name, (ms, error), xytext=(6, 6), textcoords="offset points", color=color)
    axes.set(xscale="log", xlabel=f"Time for a pair, on {threads} thread{'s' * (threads > 1)} (ms)", ylabel="End-point error (px)")
    axes.margins(x=0.14, y=0.15)
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter(ticker.FormatStrFormatter("%g"))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    figure.savefig(path, dpi=110, metadata={"Date": None} if path.endswith(".svg") else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset", metavar="DATASET")
    parser.add_argument("--adaflow", default=str(Path(__file__).resolve().parents[1] / "adaflow"), help="the program")
    parser.add_argument("--presets", default="fast,balanced,best", help="default: %(default)s")
    parser.add_argument("--threads", type=int, default=1, help="for every method (default: %(default)s)")
    parser.add_argument("--repeat", type=int, default=5, help="time the fastest of this many solves (default: %(default)s)")
    parser.add_argument("--plot", metavar="FILE", help="draw error against time, as .svg or .png")
    args = parser.parse_args()
    if args.plot:
        import matplotlib  # now, so that its absence shows before the long run

        matplotlib.use("Agg")

    cv2.setNumThreads(args.threads)
    runs = [run_preset(args, preset) for preset in args.presets.split(",")]
    pairs = runs[0][1]
    peers, moving = run_peers(pairs, args.repeat)
    methods = [method for method, _ in runs] + peers
    print_table(methods, pairs, moving)
    if args.plot:
        draw_chart(methods, moving, args.threads, args.plot)


if __name__ == "__main__":
    main()
