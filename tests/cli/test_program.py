import gc

from explorer.cli import main
from explorer.cli.program import all_commands, find_command


def test_every_command_is_found_by_its_name_alone():
    assert {name: find_command(name) for name in all_commands()} == all_commands()
    assert [find_command(name) for name in ("window", "options", "--model", "graph.txt", "", ".")] == [None] * 6


def test_a_window_that_fails_to_start_leaves_the_collector_running(capsys):
    assert main(["--example", "no-such-example"]) == 2
    assert gc.isenabled()
