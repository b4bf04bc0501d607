"""How a command ends. Status 1 says that a port failed, so no trouble of ours may give it."""

import sys
import traceback
import warnings
from collections.abc import Callable

import click

from jevparity.cli.streams import steady_streams
from jevparity.errors import KitError

TROUBLE, INTERRUPTED = 2, 130


def exit_status(command: Callable[[], object]) -> int:
    stdout = steady_streams()
    with warnings.catch_warnings():
        if sys.warnoptions:  # PYTHONWARNINGS=error would turn a library's notice into a result.
            warnings.simplefilter("default")
        status = _status_of(command)
    sys.stdout.flush()
    if stdout is not None and stdout.failure is not None:
        _complain(f"cannot write to stdout: {stdout.failure.strerror}")
        return status or TROUBLE
    return status


def _status_of(command: Callable[[], object]) -> int:
    try:
        returned = command()
        return returned if isinstance(returned, int) else 0
    except SystemExit as ending:
        if ending.code is None or isinstance(ending.code, int):
            return ending.code or 0
        _complain(str(ending.code))
    except (KeyboardInterrupt, click.Abort):
        return INTERRUPTED
    except click.ClickException as error:
        error.show()
    except (KitError, OSError) as error:
        _complain(str(error))
    except MemoryError:
        _complain("out of memory")
    except Exception:
        _complain(
            f"this is a bug in jevparity, not in your port. Please report it, with this:\n"
            f"{traceback.format_exc()}"
        )
    return TROUBLE


def _complain(message: str) -> None:
    from jevparity.reports.text import visible

    click.echo(f"jevparity: {visible(message)}", err=True)
