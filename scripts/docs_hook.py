"""An MkDocs hook: where a page says `<!-- recipes -->`, it shows a tab for each language."""

from jevparity.ports.languages import FOLDER, Language, languages

_TAB = """\
=== "{title}"

    ```{name}
    --8<-- "drivers/{driver}/{folder}/{file}"
    ```
"""


def on_page_markdown(markdown: str, **_: object) -> str:
    tabs = (_tab(driver, language) for driver, language in languages().items())
    return markdown.replace("<!-- recipes -->", "\n".join(tabs))


def _tab(driver: str, language: Language) -> str:
    return _TAB.format(
        title=language.title,
        name=language.names[0],
        driver=driver,
        folder=FOLDER,
        file=language.recipe.file,
    )
