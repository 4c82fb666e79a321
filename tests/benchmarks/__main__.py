import argparse
import importlib
import json
import multiprocessing
import pkgutil
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.benchmarks import Unavailable


def all_benchmarks():
    names = [name for _, name, _ in pkgutil.iter_modules([str(Path(__file__).parent)]) if name != "__main__"]
    modules = [importlib.import_module(f"tests.benchmarks.{name}") for name in names if not name.startswith("test_")]
    return {benchmark.name: benchmark for module in modules for benchmark in getattr(module, "BENCHMARKS", ())}


def describe(benchmark, result):
    ratio = result.peer / result.ours
    if benchmark.target >= 1:
        verdict = f"{ratio:.1f}× as fast (target {benchmark.target:g}×"
    else:
        verdict = f"{1 / ratio:.2f}× the time (target at most {1 / benchmark.target:.3g}×"
    verdict += ")" if ratio >= benchmark.target else ", MISSED)"
    more = "".join(f"; {name.replace('_', ' ')} {value:.4g}" for name, value in result.more.items())
    return f"{benchmark.name:16} {result.ours:8.4f} s; {benchmark.peer} {result.peer:.4f} s; {verdict}{more}"


def main(arguments=None):
    benchmarks = all_benchmarks()
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description="Time each job beside its peer.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(benchmarks)} (default: all)")
    parser.add_argument("--json", action="store_true", help='print {name: {"ours": seconds, "peer": seconds}}')
    parser.add_argument("--list", action="store_true", help="print each benchmark's name and peer, and run none")
    parsed = parser.parse_args(arguments)
    if parsed.list:
        print("\n".join(f"{name:16} {benchmark.peer}" for name, benchmark in benchmarks.items()))
        return
    if unknown := [name for name in parsed.names if name not in benchmarks]:
        parser.error(f"there is no benchmark {unknown[0]!r}; choose from {', '.join(benchmarks)}")
    results = {}
    for name in parsed.names or benchmarks:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            try:
                result = pool.submit(benchmarks[name].run).result()
            except Unavailable as reason:
                print(f"{name:16} skipped: {reason}", file=sys.stderr)
                continue
        results[name] = {"ours": result.ours, "peer": result.peer, **result.more}
        print(describe(benchmarks[name], result), file=sys.stderr if parsed.json else sys.stdout, flush=True)
    if parsed.json:
        print(json.dumps(results))


if __name__ == "__main__":
    main()
