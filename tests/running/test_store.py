import errno
import json
import os
import platform
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from rich.console import Console

import ladder_core as ladder
from ladder_core.running.jobs import JobsFailed, Runner

QUICK = ("sampler.ess=200", "report=none", "combiner=evidence")


def normal(rng):
    return ladder.Posterior.from_draws({"H0": rng.normal(70, 2, (4, 50))})


def jobs(count, compute=normal):
    return [ladder.Job(f"realisation {i}", lambda: "identity", compute) for i in range(count)]


def runner(path, **settings):
    return Runner(ladder.Store(path), Console(quiet=True), **settings)


def test_results_depend_on_the_job_and_not_on_order_or_workers(tmp_path):
    serial = runner(tmp_path / "a", workers=1).map(jobs(5), "")
    parallel = runner(tmp_path / "b", workers=3).map(jobs(5)[::-1], "")[::-1]
    reseeded = runner(tmp_path / "a", seed=1).map(jobs(5), "")
    means = [
        [d.posterior.parameters["H0"]["mean"] for d in x] for x in (serial, parallel, reseeded)
    ]
    assert means[0] == means[1] and len({*means[0], *means[2]}) == 10


@pytest.mark.parametrize(
    "damage", [lambda b: b[:100], lambda b: b"", lambda b: b[:-9] + b"x" + b[-8:]]
)
def test_a_damaged_entry_is_recomputed(tmp_path, damage):
    first = runner(tmp_path).map(jobs(2), "")
    file = ladder.Store(tmp_path).file(first[0].key)
    file.write_bytes(damage(file.read_bytes()))
    again = runner(tmp_path).map(jobs(2), "")
    assert [done.fresh for done in again] == [True, False]
    np.testing.assert_array_equal(again[0].posterior.draws["H0"], first[0].posterior.draws["H0"])


def test_a_full_disk_loses_nothing_finished(tmp_path, monkeypatch):
    runner(tmp_path).map(jobs(2), "")

    def full(path, content):
        path.write_text("half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(JobsFailed, match="No space left"):
        patch.setattr(Path, "write_bytes", full)
        runner(tmp_path).map(jobs(3), "")
    assert not list(tmp_path.rglob("*.partial"))
    assert [done.fresh for done in runner(tmp_path).map(jobs(3), "")] == [False, False, True]


def test_failures_do_not_stop_the_rest_and_are_all_listed(tmp_path):
    def unconverged(rng):
        raise ladder.ConvergenceError("did not converge")

    todo = jobs(4)
    todo[0], todo[2] = jobs(1, unconverged)[0], jobs(3, lambda rng: 1 / 0)[2]
    with pytest.raises(JobsFailed) as failure:
        runner(tmp_path).map(todo, "")
    assert "realisation 0: did not converge" in str(failure.value)
    assert "realisation 2: ZeroDivisionError" in str(failure.value)
    assert [done.fresh for done in runner(tmp_path).map(jobs(4), "")] == [True, False, True, False]


def test_a_result_of_format_1_opens():
    posterior = ladder.Posterior.load(Path(__file__).with_name("format_1.nc"))
    np.testing.assert_array_equal(posterior.draws["H0"], 60 + np.arange(32).reshape(4, 8))
    assert posterior.draws["V_ext"].shape == (4, 8, 3)
    assert posterior.parameters["H0"]["mean"] == 75.5 and posterior.log_evidence == -12.5
    assert posterior.provenance["config"] == {"seed": 0}


def test_only_what_is_missing_is_computed(configure, shared, tmp_path):
    shutil.copytree(
        shared / "reference/synthetic", tmp_path / "data", copy_function=shutil.copyfile
    )

    def computed(folder, *more):
        data = (
            "catalogue=table",
            f"catalogue.path={tmp_path / folder}/hosts.csv",
            "field=manticore",
        )
        run = configure(*data, f"field.path={tmp_path / folder}/fields", *QUICK, *more)
        result = run.fit()
        assert result.members[0].provenance["config"]["sampler"]["ess"] == 200
        return result.summary["computed"]

    assert computed("data", "field.realisations=2") == 2
    (tmp_path / "data").chmod(0o755)
    (tmp_path / "data").rename(tmp_path / "moved")
    assert computed("moved", "field.realisations=2") == 0
    assert computed("moved") == 1
    assert computed("moved", "field.realisations=1", "indicator.M0=[normal,-4,0.4]") == 1
    fields, hosts = tmp_path / "moved/fields", tmp_path / "moved/hosts.csv"
    before = (fields / "mcmc_1.hdf5").stat()
    shutil.copyfile(fields / "mcmc_2.hdf5", fields / "mcmc_1.hdf5")
    os.utime(fields / "mcmc_1.hdf5", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert computed("moved") == 1
    hosts.write_text(hosts.read_text().replace("25.135", "25.136"))
    assert computed("moved", "field.realisations=1") == 1


def test_a_changed_plugin_changes_the_key(tmp_path):
    script = (
        "import ladder_core as l\n"
        "print(l.fingerprint(l.configure('plugin_path=.', 'flow=mine').make('flow')))"
    )
    plugin = (
        "import ladder_core as l\n"
        "class Mine(l.VelocityField):\n    def flow(self, direction, s): return {}\n"
        "@l.hookimpl\ndef ladder_components(): return {{'flow/mine': Mine}}\n"
    )
    keys = []
    for speed in ("1.0", "20.0", "1.0"):
        (tmp_path / "mine.py").write_text(plugin.format(speed))
        keys.append(subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path))
    assert keys[0] == keys[2] != keys[1]


def test_a_sweep_killed_at_random_points_gives_the_same_table(tmp_path, store):
    environment = {
        **os.environ,
        "JAX_COMPILATION_CACHE_DIR": str(store / "compiled" / platform.node()),
    }
    environment["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"

    def start(folder, store_name, *more):
        words = ["-m", "smoothing=4,8", "field.realisations=6", *QUICK, *more]
        words += [f"store.path={store_name}", f"hydra.sweep.dir={folder}"]
        command = [sys.executable, "-m", "ladder_core", *words]
        return subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.DEVNULL)

    assert start("whole", "untouched", "workers=1").wait() == 0
    chance, stored = random.Random(0), 0
    for _ in range(2):
        process, stored = start("killed", "shared"), stored + chance.randint(1, 3)
        while len(list(tmp_path.glob("shared/results/*/*.nc"))) < stored:
            assert process.poll() is None
            time.sleep(0.01)
        time.sleep(chance.random() / 5)
        process.kill()
        process.wait()
    # Two processes finish the work in one store at once.
    assert [p.wait() for p in (start("first", "shared"), start("second", "shared"))] == [0, 0]
    whole, first, second = (
        json.loads((tmp_path / name / "sweep.json").read_text())
        for name in ("whole", "first", "second")
    )
    assert whole == first == second
    assert json.loads((tmp_path / "first/0/summary.json").read_text())["from_store"] >= 2


def test_the_first_job_of_a_process_has_one_thread_in_every_blas(tmp_path):
    script = f"""
import numpy, rich.console, threadpoolctl
import ladder_core as ladder
from ladder_core.running.jobs import Runner

def compute(rng):
    import scipy.optimize
    print(max(pool["num_threads"] for pool in threadpoolctl.threadpool_info()))
    return ladder.Posterior({{"H0": numpy.ones((1, 1))}}, {{}})

runner = Runner(ladder.Store({str(tmp_path)!r}), rich.console.Console(quiet=True))
runner.map([ladder.Job("only", tuple, compute)], "")
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "1"
