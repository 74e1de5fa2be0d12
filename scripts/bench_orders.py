"""Vectors, the text-vector orders and `score` beside wc, SciPy, fpsample and pandas.

Takes a campaign on Csmith programs, whose vectors are resampled with noise for the large sizes.
"""

import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fpsample
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from measure import WORK, Cost, fastest, firstbug, fresh, measure

PAPER = 82_593
MILLION = 1_000_000
FILES = 200
# Each step of SciPy's loop costs the same, so a part of it is timed and scaled up.
SCIPY_STEPS = 4000
Array = NDArray[np.float64]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def bench_vectors() -> None:
    folder = WORK / "programs"
    folder.mkdir(parents=True, exist_ok=True)
    missing = [seed for seed in range(5001, 5001 + FILES) if not (folder / f"{seed}.c").exists()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        texts = pool.map(lambda seed: measure(["csmith", "--seed", str(seed)], folder).stdout, missing)
        for seed, text in zip(missing, texts, strict=True):
            (folder / f"{seed}.c").write_text(text)
    # Links, so that the run is long enough to time.
    many = fresh("orders/programs")
    names = [f"{copy}-{seed}.c" for copy in range(10) for seed in range(5001, 5001 + FILES)]
    for name in names:
        (many / name).hardlink_to(folder / name.split("-")[1])
    size = sum((many / name).stat().st_size for name in names) / 1e6
    peer = fastest([measure(["wc", "-w", *names], many, {**os.environ, "LC_ALL": "C"}) for _ in range(3)]).wall
    for jobs in sorted({1, len(os.sched_getaffinity(0))}):
        ours = fastest([firstbug(many, "vectors", "-j", str(jobs), *names) for _ in range(3)]).wall
        print(f"vectors -j {jobs}: {size:.0f} MB in {ours:.3f} s; wc -w {peer:.3f} s: {peer / ours:.1f} times")


def write_suite(name: str, columns: list[str], vectors: Array) -> Path:
    folder = fresh(f"orders/{name}")
    frame = pd.DataFrame(vectors.astype(np.int32), columns=columns)
    frame.to_csv(folder / "vectors.csv", index_label="test")
    return folder


def reduced(vectors: Array) -> Array:
    varying = vectors[:, np.ptp(vectors, axis=0) > 0]
    centred = (varying - varying.mean(axis=0)) / np.ptp(varying, axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    kept = int(np.searchsorted(np.cumsum(variances[::-1]) / variances.sum(), 0.95)) + 1
    return np.ascontiguousarray(centred @ axes[:, ::-1][:, :kept])


def scipy_loop(points: Array, metric: str) -> float:
    def loop() -> None:
        nearest, pick = np.full(len(points), np.inf), 0
        for _ in range(SCIPY_STEPS):
            np.minimum(nearest, cdist(points[pick : pick + 1], points, metric)[0], out=nearest)
            pick = int(nearest.argmax())

    return seconds(loop) * len(points) / SCIPY_STEPS


def fpsample_fastest(points: Array) -> str:
    """Its bucket methods are exact too, but refuse more than 8 dimensions."""
    single = points.astype(np.float32)
    if points.shape[1] <= 8:
        times = [seconds(lambda h=h: fpsample.bucket_fps_kdline_sampling(single, len(single), h=h)) for h in (7, 9, 11)]  # type: ignore[misc]
        return f"{min(times):.1f} s (bucket)"
    return f"{seconds(lambda: fpsample.fps_sampling(single, SCIPY_STEPS)) * len(points) / SCIPY_STEPS:.1f} s (plain)"


def order(folder: Path, runs: int, *flags: str) -> Cost:
    return fastest([firstbug(folder, "order", ".", *flags) for _ in range(runs)])


def bench_paper_size(name: str, columns: list[str], vectors: Array) -> None:
    folder, points = write_suite(name, columns, vectors), reduced(vectors)
    print(f"{name}: {len(points)} vectors, {points.shape[1]} dimensions after PCA")
    for distance, metric in [("manhattan", "cityblock"), ("euclidean", "euclidean"), ("cosine", "cosine")]:
        peer, ours = scipy_loop(points, metric), order(folder, 2, "--distance", distance).wall
        beam = order(folder, 1, "--by", "tb-s", "--distance", distance).wall
        print(f"  {distance}: tb-ar {ours:.2f} s; SciPy {peer:.1f} s: {peer / ours:.1f} times; tb-s {beam:.2f} s")
    print(f"  fpsample, Euclidean: {fpsample_fastest(points)}")


def bench_score(rng: np.random.Generator) -> None:
    folder = fresh("orders/score")
    names = pd.Series([f"test-{number}.c" for number in rng.permutation(MILLION)])
    pd.DataFrame({"test": names, "seconds": rng.lognormal(size=MILLION).round(6)}).to_csv(
        folder / "tests.csv", index=False
    )
    failing = names.sample(frac=0.1, random_state=1)
    pd.DataFrame({"test": failing, "fault": [f"bug-{rng.integers(500)}" for _ in failing]}).to_csv(
        folder / "faults.csv", index=False
    )
    read = [folder / "tests.csv", folder / "faults.csv"]
    peer = min(seconds(lambda: [pd.read_csv(path) for path in read]) for _ in range(3))
    ours = fastest([firstbug(folder, "score", ".") for _ in range(3)]).wall
    print(f"score, {MILLION} tests: {ours:.3f} s; pandas reads the files in {peer:.3f} s: {peer / ours:.1f} times")


def main() -> None:
    rng, export = np.random.default_rng(1), fresh("orders/export")
    firstbug(export, "export", Path(sys.argv[1]).resolve(), ".")
    frame = pd.read_csv(export / "vectors.csv", index_col="test")
    columns = [column for column in frame.columns if not column.startswith(("nesting:", "pair:", "type:"))]
    real = frame[columns].to_numpy(float)

    def resampled(count: int) -> Array:
        """Each count moves by a tenth or so of itself."""
        picks = real[rng.integers(len(real), size=count)]
        return np.asarray(np.rint(picks * rng.lognormal(0, 0.1, picks.shape)))

    bench_vectors()
    bench_score(rng)
    bench_paper_size("resampled", columns, resampled(PAPER))
    bench_paper_size("uniform", columns[:13], np.floor(rng.random((PAPER, 13)) * 10_000))
    large = order(write_suite("million", columns, resampled(MILLION)), 1)
    print(f"tb-ar, {MILLION} resampled vectors: {large.wall:.1f} s, {large.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
