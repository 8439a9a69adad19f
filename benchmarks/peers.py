"""SD2C's default beside the tools that a user would otherwise pick, one thread each.

Needs: pip install -r benchmarks/requirements.txt
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import harness
from run_peer import PEERS


def measure(data: Path, tool: str, name: str) -> dict[str, float]:
    collection, seeds = data / f"{name}.parquet", data / "seeds" / f"{name}.typed.txt"
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "out.csv"
        command: list[object]
        if tool == "sd2c":
            command = [*harness.SD2C, "fit", collection, "--seeds", seeds, "--other", 0]
            command += ["--output", output]
        else:
            command = [sys.executable, Path(__file__).with_name("run_peer.py"), tool]
            command += [collection, seeds, output]
        cost = harness.whole_process(command, harness.ONE_THREAD)
        return {"accuracy": harness.right_by_name(output, collection), **cost}


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--tools", nargs="+", default=[*PEERS, "sd2c"])
    arguments = parser.parse_args()
    journal = harness.Journal(arguments, "peers")
    rows = [
        journal.once(partial(measure, arguments.data, tool, name), tool=tool, set=name)
        for tool in arguments.tools
        for name in arguments.sets
    ]
    harness.print_table("Accuracy by name, %", harness.by_set(rows, "tool", "accuracy"))
    harness.print_table("CPU seconds", harness.by_set(rows, "tool", "cpu_seconds"), 0)
    harness.print_table("Peak memory, GB", harness.by_set(rows, "tool", "peak_gb"))


if __name__ == "__main__":
    main()
