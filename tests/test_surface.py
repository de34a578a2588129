"""Promise 1: whatever a program could use in a release stays. `surface.txt` lists it, and only ever grows."""

import inspect
import os
import re
import subprocess
import sys
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

import unslant
from unslant._cli._app import COMMANDS, app
from unslant._core import Match, results as _results

PINNED = Path(__file__).with_name("surface.txt")


def parameters(name, function):
    yield f"python {name}"
    for at, one in enumerate(inspect.signature(function).parameters.values()):
        place = "" if one.kind is one.KEYWORD_ONLY else f"{at}:"
        yield f"python {name}({place}{one.name}{'' if one.default is one.empty else f'={one.default!r}'})"


def members(name, kind):
    yield from (
        f"python {name}.{field.name}" for field in (fields(kind) if is_dataclass(kind) else []) if field.name[0] != "_"
    )
    for own in (own for own in kind.__mro__ if own.__module__.startswith("unslant")):
        for member in (
            member for member in vars(own) if re.fullmatch("[a-z].*|__(call|getitem|len|iter|contains)__", member)
        ):
            value = getattr(kind, member)
            yield from (
                parameters(f"{name}.{member}", value) if inspect.isfunction(value) else [f"python {name}.{member}"]
            )


def python():
    for module in (unslant, unslant.debias, unslant.metrics):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            plain = not callable(value) or (inspect.isclass(value) and issubclass(value, Exception))
            yield from [f"python {path}"] if plain else parameters(path, value)
            yield from members(path, value) if inspect.isclass(value) else []
    yield from members("Match", Match)
    yield from members("Reported", _results.Reported)


def flags(name, command):
    yield f"command {name}"
    if command.default_command:
        for argument in command.assemble_argument_collection(default_parameter=app.default_parameter):
            shown = [flag for flag in argument.names if flag.startswith("-") and not argument.children]
            yield from (f"command {name} {flag}" for flag in shown)
    for inner in (inner for inner in command if not inner.startswith("-")):
        yield from flags(f"{name} {inner}", command[inner])


def keys():
    """Each object of the JSON once, with the objects that its keys hold."""

    def inside(hint):
        return [hint.__name__] if is_dataclass(hint) else [name for part in get_args(hint) for name in inside(part)]

    for kind in filter(is_dataclass, vars(_results).values()):
        if issubclass(kind, _results.Result):
            yield f"json {kind.__name__} kind={kind.kind}"
        for field in (field for field in fields(kind) if field.name[0] != "_"):
            yield " ".join([f"json {kind.__name__}.{field.name}", *inside(get_type_hints(kind)[field.name])])


def surface():
    return {*python(), *(line for name in COMMANDS for line in flags(name, app[name])), *keys()}


def test_nothing_that_was_released_is_gone_or_changed():
    assert sorted(set(PINNED.read_text().splitlines()) - surface()) == []


def test_what_is_new_is_pinned():
    """Add these lines to surface.txt, once you are sure of them: they can never be taken back."""
    assert sorted(surface() - set(PINNED.read_text().splitlines())) == []


def test_shell_completion_knows_the_commands_and_their_options(cli):
    for shell in ("bash", "zsh", "fish"):
        script = cli("completion", shell).out
        assert all(word in script for word in ["compare-methods", "save-transform", "scrub"])
        assert {"bash": "complete -o default", "zsh": ":output:_files", "fish": "-l html -r"}[shell] in script


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("debias in.vec --method hs", ["hsr", "hsr-stopwords"]),
        ("convert a b --format gl", ["glove"]),
        ("evaluate --task ch", ["chunk"]),
    ],
)
def test_bash_completes_the_registered_names(line, expected):
    script = f"""source <(unslant completion bash); COMP_WORDS=(unslant {line}); COMP_CWORD={len(line.split())}
        COMP_LINE="unslant {line}"; COMP_POINT=${{#COMP_LINE}}; $(complete -p unslant | sed 's/.*-F //; s/ .*//')
        echo "${{COMPREPLY[@]}}"
    """
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(["bash", "-c", script], env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.stdout.split() == expected, done.stderr
