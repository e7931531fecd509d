"""Search for inputs that break the frame and payload parsers, from serial bytes to storable reports.

The search is guided by coverage, and needs `pip install atheris`. The target is that no input fails. One
that does is saved in the current folder; give its file name to run it again.

Usage: python benchmarks/parser_fuzzing.py [-max_total_time=60] [-seed=N] [other libFuzzer options]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

DEFAULT_OPTIONS = ["-max_total_time=60", "-max_len=700", "-timeout=5"]


def write_corpus(folder, target_count, examples):
    """Write each example once for each target, behind the byte that chooses that target."""
    for target in range(target_count):
        for name, example in examples.items():
            Path(folder, f"{target}-{name}").write_bytes(bytes([target]) + example)


def main():
    """Run the fuzzer, on the examples unless the command line names other inputs."""
    import atheris

    # Atheris sees the coverage only of modules that are first imported inside this block.
    with atheris.instrument_imports(include=["hazecast", "hazecast_gateway"]):
        from common import fuzz_targets

    program, *arguments = sys.argv
    with TemporaryDirectory() as corpus:
        if all(argument.startswith("-") for argument in arguments):
            write_corpus(corpus, len(fuzz_targets.TARGETS), fuzz_targets.EXAMPLES)
            arguments.append(corpus)
        atheris.Setup([program, *DEFAULT_OPTIONS, *arguments], fuzz_targets.run_target)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
