"""gpu-wizard verify"""

import argparse
import threading

from wizard.cli.output import exit_code
from wizard.cli.results import print_run
from wizard.cli.terminal import Terminal
from wizard.locations import typed_path
from wizard.messages import text
from wizard.runner.verify import verify_environment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--python", type=typed_path, required=True, metavar="PATH", help=text("checks.help-python")
    )
    parser.add_argument("--cpu", action="store_true", help=text("checks.help-cpu"))


def run(args: argparse.Namespace) -> int:
    with Terminal() as terminal:
        record = verify_environment(args.python, terminal, threading.Event(), cpu=args.cpu)
    print_run(record, as_json=args.json)
    return exit_code(record.outcome)
