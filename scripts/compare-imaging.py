#!/usr/bin/python3
"""Compare adaflow's denoise, segment or depth with scikit-image and OpenCV, on one thread.

  denoise CLEAN.png...   grey pictures, to which noise is added
  segment PICTURE...     each with people's label maps beside it, as STEM-truth*.png
  depth FOLDER...        each with left.png, right.png and truth.png (disparity x 256, 0 if unknown)

Times are from pictures in memory to the result in memory, the fastest of a few runs.
Needs Debian's python3-opencv and python3-skimage.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from skimage.restoration import denoise_tv_chambolle

# A method's name, and its scores on one input.
Row = tuple[str, list[float]]


def timed(solve: Callable[[], np.ndarray], repeat: int) -> tuple[np.ndarray, float]:
    times = []
    for _ in range(repeat):
        began = time.perf_counter()
        result = solve()
        times.append(1000 * (time.perf_counter() - began))
    return result, min(times)


def ours(args: argparse.Namespace, *inputs: Path) -> Iterator[tuple[str, np.ndarray, float]]:
    output = args.scratch / "result.png"
    for preset in args.presets.split(","):
        options = ["-o", output, "--preset", preset, "--threads", "1", "--repeat", str(args.repeat), "--json"]
        printed = subprocess.check_output([args.adaflow, args.problem, *options, "--", *inputs])
        yield f"adaflow {preset}", cv2.imread(str(output), cv2.IMREAD_UNCHANGED), json.loads(printed)["ms"]


def denoise(args: argparse.Namespace, path: Path) -> Iterator[Row]:
    """Score in decibels. Each peer's weight has a row of its own, so that the best can be read off."""
    clean = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    for noise, sigma in (("σ = 25", 25), ("σ from 0 to 50", np.linspace(0, 50, clean.shape[1]))):
        noisy = np.clip(np.round(clean + sigma * args.random.standard_normal(clean.shape)), 0, 255).astype(np.uint8)
        cv2.imwrite(str(args.scratch / "noisy.png"), noisy)
        results = list(ours(args, args.scratch / "noisy.png"))
        for weight in (0.06, 0.07, 0.08, 0.1, 0.12):
            result, ms = timed(partial(denoise_tv_chambolle, noisy, weight), 1)
            results.append((f"TV {weight}", 255 * result, ms))
        results += [(f"non-local means {h}", *timed(partial(cv2.fastNlMeansDenoising, noisy, h=h), 1)) for h in args.means]
        for name, result, ms in results:
            yield f"{noise}, {name}", [cv2.PSNR(result.astype(float), clean.astype(float)), ms]


def agreement(labels: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """Return the Rand index, and the variation of information in bits."""
    joint = np.bincount(256 * labels.ravel().astype(int) + truth.ravel(), minlength=256 * 256).reshape(256, 256) / truth.size

    def distance(f: Callable[[np.ndarray], np.ndarray]) -> float:
        return 2 * f(joint).sum() - f(joint.sum(0)).sum() - f(joint.sum(1)).sum()

    return 1 + distance(np.square), distance(lambda p: -p * np.log2(np.maximum(p, 1e-300)))


def k_means(colors: np.ndarray) -> np.ndarray:
    until = (cv2.TERM_CRITERIA_MAX_ITER + cv2.TERM_CRITERIA_EPS, 30, 0.1)
    return cv2.kmeans(colors.reshape(-1, 3), 4, None, until, 3, cv2.KMEANS_PP_CENTERS)[1]


def segment(args: argparse.Namespace, path: Path) -> Iterator[Row]:
    """Score four labels against each person's."""
    truths = [cv2.imread(str(name), cv2.IMREAD_GRAYSCALE) for name in path.parent.glob(path.stem + "-truth*.png")]
    bgr = cv2.imread(str(path)).astype(np.float32)
    spaces = {"RGB": bgr, "Lab": cv2.cvtColor(bgr / 255, cv2.COLOR_BGR2Lab)}
    peers = [(f"k-means in {name}", *timed(partial(k_means, colors), 1)) for name, colors in spaces.items()]
    for name, labels, ms in [*ours(args, path), *peers]:
        yield name, [*np.mean([agreement(labels, truth) for truth in truths], axis=0), ms]


def fill_holes(disparity: np.ndarray) -> np.ndarray:
    """Give each hole the farther of the disparities at its two ends."""

    def from_left(d: np.ndarray) -> np.ndarray:
        return np.take_along_axis(d, np.maximum.accumulate(np.where(np.isnan(d), 0, np.arange(d.shape[1])), axis=1), axis=1)

    holed = np.where(disparity < 0, np.nan, disparity)
    return np.nan_to_num(np.fmin(from_left(holed), from_left(holed[:, ::-1])[:, ::-1]))


def depth(args: argparse.Namespace, folder: Path) -> Iterator[Row]:
    """Score by the mean error in pixels. SGBM is told the least range that holds the truth."""
    truth = cv2.imread(str(folder / "truth.png"), cv2.IMREAD_UNCHANGED) / 256
    paths = [folder / "left.png", folder / "right.png"]
    results = [(name, result / 256, ms) for name, result, ms in ours(args, *paths)]
    left, right = (cv2.imread(str(path), cv2.IMREAD_ANYCOLOR) for path in paths)
    area = 25 * (3 if left.ndim == 3 else 1)
    for name, mode in (("SGBM", cv2.STEREO_SGBM_MODE_SGBM), ("SGBM, 8 paths", cv2.STEREO_SGBM_MODE_HH)):
        matcher = cv2.StereoSGBM_create(0, int(truth.max()) // 16 * 16 + 16, 5, 8 * area, 32 * area, 1, 0, 10, 100, 2, mode)
        result, ms = timed(partial(matcher.compute, left, right), min(args.repeat, 3))
        results.append((name, fill_holes(result / 16), ms))
    for name, result, ms in results:
        yield f"{folder.name}, {name}", [np.abs(result - truth)[truth > 0].mean(), ms]


def main() -> None:
    problems = {"denoise": (denoise, "dB"), "segment": (segment, "Rand index | Variation"), "depth": (depth, "Error (px)")}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("problem", choices=problems)
    parser.add_argument("inputs", nargs="+", type=Path)
    parser.add_argument("--adaflow", default=str(Path(__file__).resolve().parents[1] / "adaflow"), help="the program")
    parser.add_argument("--presets", default="fast,balanced,paper", help="default: %(default)s")
    parser.add_argument("--repeat", type=int, default=5, help="time the fastest of this many solves (default: %(default)s)")
    parser.add_argument("--means", type=float, nargs="*", default=[20, 25, 30], help="strengths of non-local means")
    args = parser.parse_args()

    cv2.setNumThreads(1)
    cv2.setRNGSeed(1)
    score, heading = problems[args.problem]
    rows = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        args.scratch, args.random = Path(scratch), np.random.default_rng(1)
        for path in args.inputs:
            for name, scores in score(args, path):
                rows[name].append(scores)
    print(f"| Method | {heading} | Time (ms) |\n|---{'|--:' * (heading.count('|') + 2)}|")
    for name, scores in rows.items():
        print(f"| {name} |", " | ".join(f"{mean:.4g}" for mean in np.mean(scores, axis=0)), "|")


if __name__ == "__main__":
    main()
