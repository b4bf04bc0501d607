"""Macros for the manual. A page that uses one has `render_macros: true` in its front matter."""

from textwrap import indent
from typing import TYPE_CHECKING

from jevparity.ports.languages import FOLDER, Language, languages

if TYPE_CHECKING:
    from zensical.extensions.macros import MacroEnv

_TAB = """\
```sh
{setup}
```

Save this there as `{file}`:

```{name}
--8<-- "drivers/{driver}/{folder}/{file}"
```

```sh
{commands}
```
"""


def define_env(env: "MacroEnv") -> None:
    env.macro(recipes)


def recipes() -> str:
    """A tab for each language, with its recipe and the commands that run it."""
    return "\n".join(_tab(driver, language) for driver, language in languages().items())


def setup_of(language: Language) -> str:
    return f"jevparity init --lang {language.names[0]} first-judge && cd first-judge"


def commands_of(language: Language) -> str:
    command = language.recipe.command
    return f"BUILD=$(jevparity build --where)\n{command}" if "$BUILD" in command else command


def _tab(driver: str, language: Language) -> str:
    body = _TAB.format(
        setup=setup_of(language),
        name=language.names[0],
        driver=driver,
        folder=FOLDER,
        file=language.recipe.file,
        commands=commands_of(language),
    )
    return f'=== "{language.title}"\n\n{indent(body, "    ")}'
