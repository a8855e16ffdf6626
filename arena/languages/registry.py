"""Lists the languages and the runtimes. A new language is a module, and a name here."""

from arena.languages import c, cpp, executable, go, java, javascript, python, rust, typescript
from arena.languages.base import Language, suffix_of

LANGUAGES = {
    module.LANGUAGE.key: module.LANGUAGE
    for module in (python, javascript, typescript, c, cpp, rust, go, java)
}
RUNTIMES = {
    module.RUNTIME.entry: module.RUNTIME for module in (python, javascript, java, executable)
}
_BY_SUFFIX = {suffix: each for each in LANGUAGES.values() for suffix in each.suffixes}


def language_of(path: str) -> Language | None:
    """Tell a file's language by its name."""
    return _BY_SUFFIX.get(suffix_of(path))
