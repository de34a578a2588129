"""A study and a sharded table, on one single-threaded Dask worker and on two."""

import shutil
from pathlib import Path

from measure import SHARED, UNSLANT, made, print_table, run, verdict

import unslant

SHARDS = 24
STUDY = """
seeds = [0, 1, 2, 3, 4, 5]
embeddings.news = '{}'
methods = {{ project.k = [1, 4], gaussian.sigma = 0.05 }}
tasks.audit.bias = "gender"
"""


def measure(work: Path, table: Path | None) -> None:
    from distributed import LocalCluster

    large = unslant.load(table or made(work / "full.vec", "make_full_table.py", "--table"))
    shards, out = work / "shards", work / "cluster-out"
    shards.mkdir(exist_ok=True)
    for at in range(SHARDS):
        part = unslant.Embedding(large.words[at::SHARDS], large.vectors[at::SHARDS])
        unslant.save(part, shards / f"part-{at:02}.parquet")
    jobs: dict[str, list[object]] = {}
    for method in ("project", "erase"):
        getattr(unslant.debias, method)(large).save(transform := work / f"{method}.safetensors")
        jobs[f"`apply` {method}, {len(large):,} rows in {SHARDS} shards"] = ["apply", transform, shards]
    (study := work / "study.toml").write_text(STUDY.format(SHARED / "data/en/vectors/googlenews_31k_unit.bin"))
    jobs["`study`, 24 audits"] = ["study", study]

    seconds: dict[str, list[float]] = {label: [] for label in jobs}
    for workers in (1, 2):
        options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
        with LocalCluster(n_workers=workers, **options) as cluster:
            # The first job is run twice, so that none is timed while the workers import.
            for label, job in [(None, next(iter(jobs.values()))), *jobs.items()]:
                shutil.rmtree(out, ignore_errors=True)
                done = run(UNSLANT, *job, "-o", out, "--scheduler", cluster.scheduler_address)
                if label:
                    seconds[label].append(done.seconds)
    print_table(
        ["Work", "One worker", "Two", "Target 1.7×"],
        [
            [label, f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}×: {verdict(one / two >= 1.7)}"]
            for label, (one, two) in seconds.items()
        ],
    )
